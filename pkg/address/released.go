package address

// The names in this file are released API that the plugin itself does not use.

// Resolve is All, with Limit addresses at most.
func Resolve(q *Query) *Result {
	result := All(q)
	result.Addresses = Cap(result.Addresses, "")
	return result
}
