package harness

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	apiServerName = "kube-apiserver"
	startLimit    = 3 * time.Minute
)

// controlPlane is the part of a cluster that outlives a lease.
type controlPlane struct {
	// Client and Config act as an administrator, unthrottled and left out of the audit log.
	Client kubernetes.Interface
	Config *rest.Config
	// URL is the API server's, with no trailing slash.
	URL string
	// Kubeconfig is the path of an administrator's kubeconfig file.
	Kubeconfig string

	space          *workspace
	plane          envtest.ControlPlane
	planeLog       *os.File
	controllerPath string
	controller     *process
	backend        *httptest.Server
	pooled         bool
}

// unusedGroups are the API groups that no test needs. Each costs the API server its caches and their timers.
const unusedGroups = "autoscaling/v1=false,batch/v1=false,certificates.k8s.io/v1=false,node.k8s.io/v1=false,resource.k8s.io/v1=false,storage.k8s.io/v1=false"

// startControlPlane starts a pooled one, which shares the machine with others, on one core and without unusedGroups.
func startControlPlane(pooled bool) (*controlPlane, error) {
	paths, err := Programs("etcd", apiServerName, "kube-controller-manager")
	if err != nil {
		return nil, err
	}
	space, err := newWorkspace()
	if err != nil {
		return nil, err
	}
	p := &controlPlane{space: space, controllerPath: paths[2], pooled: pooled}
	p.backend = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(backendHeader, "true")
	}))
	if err := p.boot(paths[0], paths[1]); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the cluster: %w\n%s", err, tail(space.path("plane.log"))), p.stop())
	}
	return p, nil
}

func (p *controlPlane) env() string {
	if p.pooled {
		return "GOMAXPROCS=1"
	}
	return ""
}

func (p *controlPlane) boot(etcd, apiServer string) error {
	var err error
	if p.planeLog, err = os.Create(p.space.path("plane.log")); err != nil {
		return err
	}
	if err := errors.Join(p.configureEtcd(etcd), p.configureAPIServer(apiServer)); err != nil {
		return err
	}
	if err := p.plane.Start(); err != nil {
		return err
	}
	if err := p.connect(); err != nil {
		return err
	}
	return p.startController()
}

func (p *controlPlane) configureEtcd(program string) error {
	launcher, launcherErr := p.space.recorded("etcd", program, p.env())
	clients, clientsErr := p.space.freePort()
	peers, peersErr := p.space.freePort()
	p.plane.Etcd = &envtest.Etcd{
		Path:         launcher,
		URL:          &url.URL{Scheme: "http", Host: hostPort(loopback, clients)},
		DataDir:      p.space.path("etcd-data"),
		StartTimeout: startLimit,
		Out:          p.planeLog,
		Err:          p.planeLog,
	}
	p.plane.Etcd.Configure().Set("listen-peer-urls", "http://"+hostPort(loopback, peers))
	if p.pooled {
		p.plane.Etcd.Configure().Set("unsafe-no-fsync", "true")
	}
	return errors.Join(launcherErr, clientsErr, peersErr)
}

func (p *controlPlane) configureAPIServer(program string) error {
	launcher, launcherErr := p.space.recorded(apiServerName, program, p.env())
	port, portErr := p.space.freePort()
	server := p.plane.GetAPIServer()
	server.Path, server.CertDir, server.StartTimeout = launcher, p.space.dir, startLimit
	server.Out, server.Err = p.planeLog, p.planeLog
	server.Address, server.Port = loopback, strconv.Itoa(int(port))
	server.Configure().
		Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none").
		Set("kubelet-preferred-address-types", "InternalDNS"). // No node has one, so a port-forward dials nothing.
		Set("authorization-mode", "RBAC").
		Set("service-cluster-ip-range", "10.96.0.0/16,fd00:96::/112").
		Set("audit-policy-file", p.space.path("audit-policy.yaml")).
		Set("audit-log-path", p.space.path(auditLog)).
		Set("audit-log-maxsize", "100000") // In MB: a rotation would lose requests.
	if p.pooled {
		server.Configure().
			Set("runtime-config", unusedGroups).
			Append("disable-admission-plugins", "DefaultStorageClass", "PersistentVolumeClaimResize", "RuntimeClass")
	}
	p.URL = "https://" + hostPort(loopback, port)
	return errors.Join(launcherErr, portErr, writeFile(p.space.path("audit-policy.yaml"), auditPolicy))
}

func (p *controlPlane) connect() error {
	admin, err := p.plane.AddUser(
		envtest.User{Name: "admin", Groups: []string{"system:masters"}},
		&rest.Config{QPS: -1, UserAgent: "harness", WarningHandler: rest.NoWarnings{}},
	)
	if err != nil {
		return err
	}
	p.Config = admin.Config()
	if p.Client, err = kubernetes.NewForConfig(p.Config); err != nil {
		return err
	}
	kubeconfig, err := admin.KubeConfig()
	if err != nil {
		return err
	}
	p.Kubeconfig = p.space.path("kubeconfig")
	return writeFile(p.Kubeconfig, string(kubeconfig))
}

// startController runs the real EndpointSlice controller, and no other.
func (p *controlPlane) startController() error {
	var err error
	p.controller, err = p.space.start(exec.Command(p.controllerPath,
		"--kubeconfig="+p.Kubeconfig, "--controllers=endpointslice-controller", "--leader-elect=false",
		"--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000",
	), p.space.path("controller.log"))
	return err
}

// stopAPIServer kills rather than asks: a graceful stop waits a minute for open watches.
func (p *controlPlane) stopAPIServer() error {
	if p.controller != nil {
		p.controller.kill()
	}
	return p.killAndWait(apiServerName, p.plane.GetAPIServer().Stop)
}

// killAndWait leaves the waiting to envtest's stop, whose own signal may find the process gone.
func (p *controlPlane) killAndWait(name string, stop func() error) error {
	err := p.space.killRecorded(name)
	_ = stop()
	return err
}

func (p *controlPlane) stop() error {
	err := p.stopAPIServer()
	if p.plane.Etcd != nil {
		err = errors.Join(err, p.killAndWait("etcd", p.plane.Etcd.Stop))
	}
	p.backend.Close()
	return errors.Join(err, p.planeLog.Close(), p.space.close())
}
