package sim

// rule is one of the manual's promises.
type rule string

// These always hold (always.go, routes.go, moves.go and freshness.go).
const (
	rightAddress             rule = "a write has the addresses that the manual gives"
	rightOtherNodes          rule = "so has one of a node port, where only other nodes have an ExternalIP"
	rightFamilies            rule = "so has one of a node port, where a node is dual-stack"
	rightSidecar             rule = "so has one of a sidecar's Service"
	rightNGINX               rule = "so has one to an Ingress of the ingress-nginx provider"
	onlyServed               rule = "only an Ingress that Traefik serves is written"
	noEditLost               rule = "no edit is lost"
	dryRunWritesNothing      rule = "a dry run writes nothing"
	waitIsKept               rule = "no wait is cut short"
	newReplicaWaits          rule = "a new replica waits before it makes a status private"
	publicIsKept             rule = "a working public address is never left for a private one"
	emptiedAfterEdit         rule = "a status is emptied only five minutes after an edit took it away"
	onlyOursWithdrawn        rule = "only this install's address is withdrawn, from an Ingress that has left"
	strangerStays            rule = "a stranger's address stays on an Ingress with no class"
	contestNeedsWriter       rule = "nothing is contested without an outside writer"
	contestLasts             rule = "a contested Ingress is left alone for an hour"
	terminatingWritesNothing rule = "a terminating pod does not write"
	unreadyReplacesNothing   rule = "a replica that is not ready replaces nothing"
	blindReplacesNothing     rule = "a replica that has lost a watch replaces nothing that another wrote"
	turnsAreTaken            rule = "a replica waits for the one ahead of it"
	builtinIsLeftAlone       rule = "none writes beside Traefik's own publisher"
	writesBounded            rule = "writes stay bounded"
	firstAddressFollowsRoute rule = "with require, a first address follows the route"
	replacementFollowsRoute  rule = "another controller's address is replaced only once routed"
	riskHoldsMove            rule = "a move needs a verdict with no risk"
	hostMovesWhole           rule = "a move waits for each held one of its hosts"
	movesFollowWaves         rule = "only an Ingress that matches moveSelector moves"
	errorFollowsVerdict      rule = "the error is written only 8 s after a verdict of unrouted"
	errorStaysUntilRouted    rule = "the error is taken out only once routed, or with no check"
	onlyFirstSetsError       rule = "only the first ready replica sets or clears the error"
	routedIsFresh            rule = "no router of an earlier version has an Ingress found routed"
	causeIsFresh             rule = "no Ingress is found unrouted for an edit that Traefik has yet to load"
	oneWriteAtATime          rule = "an Ingress has one write on its way"
	writesInFlightBounded    rule = "at most 32 writes are on their way"
	fewWritesReplace         rule = "beside four that replace an address, only an Ingress that has just changed is written"
	listComesFirst           rule = "nothing is written until the first list has ended"
	onlyEchoesDropped        rule = "a version is dropped unread only if a reply has shown it"
	echoesAreDropped         rule = "and then it is"
)

// These hold once things are quiet (quiet.go and scenes.go).
const (
	rightAfterFaults        rule = "every status that need not wait is right within 35 s"
	crowdAfterFaults        rule = "so is each of over a hundred Ingresses"
	rightAfterWaits         rule = "every status is right once the waits are over"
	rightAfterContests      rule = "every status is right within an hour of a contest"
	rightForecast           rule = "a dry run forecasts the right addresses"
	rightError              rule = "a status has the error exactly while it is unrouted"
	writesStop              rule = "writes stop"
	leaverIsEmptied         rule = "an Ingress that has left loses this install's address"
	problemsEnd             rule = "no problem outlasts its cause"
	statesEnd               rule = "no state outlasts its cause"
	unroutedIsBlamed        rule = "an Ingress that stays unrouted is misconfigured"
	lastEventIsTrue         rule = "the last Event on an Ingress is true"
	settledHasNoTimer       rule = "a settled replica has no timer"
	disagreementIsNoFight   rule = "replicas that disagree on a route do not fight"
	errorFollowsLiveReplica rule = "when the first replica crashes, the error follows the next within seconds"
	errorLeavesWithPlugin   rule = "the error goes once a pod runs without the plugin"
	textMakesNoGroup        rule = "a name that is no Service makes no group"
	findingFollowsEdit      rule = "the right finding follows an edit"
	editsDoNotHideAFault    rule = "an unrouted Ingress that is edited all the time gets the error"
)

// Rules are all of them. One that is never at stake proves nothing.
var Rules = []rule{
	rightAddress, rightOtherNodes, rightFamilies, rightSidecar, rightNGINX, onlyServed, noEditLost, dryRunWritesNothing, waitIsKept,
	newReplicaWaits, publicIsKept, emptiedAfterEdit, onlyOursWithdrawn, strangerStays, contestNeedsWriter, contestLasts,
	terminatingWritesNothing, unreadyReplacesNothing, blindReplacesNothing, turnsAreTaken, builtinIsLeftAlone, writesBounded,
	firstAddressFollowsRoute, replacementFollowsRoute, riskHoldsMove, hostMovesWhole, movesFollowWaves, errorFollowsVerdict, errorStaysUntilRouted,
	rightAfterFaults, crowdAfterFaults, rightAfterWaits, rightAfterContests, rightForecast, rightError, writesStop, leaverIsEmptied,
	problemsEnd, statesEnd, unroutedIsBlamed, lastEventIsTrue, settledHasNoTimer, disagreementIsNoFight,
	onlyFirstSetsError, routedIsFresh, causeIsFresh, oneWriteAtATime, writesInFlightBounded, fewWritesReplace, listComesFirst, onlyEchoesDropped, echoesAreDropped,
	errorFollowsLiveReplica, errorLeavesWithPlugin, textMakesNoGroup, findingFollowsEdit, editsDoNotHideAFault,
}
