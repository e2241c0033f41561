// Package clientconfig leaves the OpenStack DNS provider out of a Traefik for tests.
package clientconfig

import (
	"errors"

	"github.com/gophercloud/gophercloud/v2"
)

type ClientOpts struct{ Cloud string }
type Cloud struct{ RegionName, EndpointType, Interface string }

func AuthOptions(*ClientOpts) (*gophercloud.AuthOptions, error) { return nil, errors.New("left out") }
func GetCloudFromYAML(*ClientOpts) (*Cloud, error)              { return nil, errors.New("left out") }
