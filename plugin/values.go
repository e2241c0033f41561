package plugin

import (
	"encoding/json"
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/spell"
)

// value is one option as Traefik gives it: text, a list, or a map of options.
type value struct {
	path string
	name string
	raw  interface{}
	// faulted keeps it to one message for each option.
	faulted bool
}

// children returns the options in a map, sorted by name.
func children(prefix string, given map[string]interface{}) []*value {
	var names []string
	for name := range given {
		names = append(names, name)
	}
	sort.Strings(names)
	var values []*value
	for _, name := range names {
		values = append(values, &value{path: prefix + name, name: name, raw: given[name]})
	}
	return values
}

func (v *value) nested() bool {
	_, ok := v.raw.(map[string]interface{})
	return ok
}

func (o *options) wrong(v *value, fix string) {
	if !v.faulted {
		v.faulted = true
		shown, _ := json.Marshal(v.raw)
		o.errors = append(o.errors, "option "+v.path+"="+strings.Trim(string(shown), `"`)+" is wrong; "+fix)
	}
}

// name returns the known name that an option has in any letter case, or "".
func (o *options) name(v *value, known []string) string {
	found := match(v.name, known)
	if found == "" {
		// A token put here by mistake must not reach the log.
		if strings.Contains(strings.ToLower(v.name), "token") {
			v.raw = "..."
		}
		o.wrong(v, "there is no such option; "+suggest(v.name, known))
	}
	return found
}

func (o *options) fields(v *value, fix string) []*value {
	given, ok := v.raw.(map[string]interface{})
	if !ok {
		if v.raw != nil && fmt.Sprint(v.raw) != "" {
			o.wrong(v, fix)
		}
		return nil
	}
	return children(v.path+".", given)
}

func (o *options) text(v *value) string {
	if _, isList := v.raw.([]interface{}); isList || v.nested() {
		o.wrong(v, "give a single value")
		return ""
	}
	if v.raw == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(v.raw))
}

// list takes a list or a comma-separated string.
func (o *options) list(v *value) []string {
	items, isList := v.raw.([]interface{})
	if !isList {
		items = []interface{}{v.raw}
	}
	var texts []string
	for _, item := range items {
		if _, nested := item.(map[string]interface{}); nested {
			o.wrong(v, "give a list of plain values, or values separated by commas")
		} else if item != nil {
			texts = append(texts, fmt.Sprint(item))
		}
	}
	var list []string
	for _, item := range strings.Split(strings.Join(texts, ","), ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			list = append(list, trimmed)
		}
	}
	return list
}

// boolean returns true for a wrong value, so that enabled=nope is reported
// and does not turn the plugin off in silence.
func (o *options) boolean(v *value) bool {
	parsed, err := strconv.ParseBool(strings.ToLower(o.text(v)))
	if err != nil {
		o.wrong(v, "use true or false")
		return true
	}
	return parsed
}

func (o *options) keyword(v *value, known []string) string {
	text := o.text(v)
	found := match(text, known)
	if found == "" && text != "" {
		o.wrong(v, suggest(text, known))
	}
	return found
}

func match(text string, known []string) string {
	for _, name := range known {
		if strings.EqualFold(text, name) {
			return name
		}
	}
	return ""
}

// suggest names the nearest known word, or all of them if none is near.
func suggest(text string, known []string) string {
	if nearest := spell.Nearest(text, known); nearest != "" {
		return "the nearest is " + nearest
	}
	return "use one of " + strings.Join(known, ", ")
}
