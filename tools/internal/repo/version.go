package repo

import (
	"errors"
	"go/constant"
	"go/types"
)

// Version returns the release that the plugin's entry package declares.
func Version(entry *types.Package) (string, error) {
	declared, ok := entry.Scope().Lookup("Version").(*types.Const)
	if !ok || declared.Val().Kind() != constant.String {
		return "", errors.New(`package plugin has no string constant Version; add const Version = "vX.Y.Z"`)
	}
	return constant.StringVal(declared.Val()), nil
}
