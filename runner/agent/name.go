package agent

import (
	"strconv"
	"strings"
)

// A subagent's name is unique in its run, and tells where it came from:
//
//	scout#2           the second of its agent, or of a script's call with that label
//	lead#1/scout#3    a delegate of lead#1
//	coder@cache       the session that the project keeps under the key "cache"

// Name returns the name of a subagent from its agent, or a label, and its place among those of that name.
func Name(agentName, place string) string { return agentName + "#" + place }

// NumberedName is [Name] for a place that is a number, from 1.
func NumberedName(agentName string, n int) string { return Name(agentName, strconv.Itoa(n)) }

// DelegateName returns the name of the nth delegate of a parent.
func DelegateName(parent, agentName string, n int) string {
	return parent + "/" + NumberedName(agentName, n)
}

// SessionName returns the name of the subagent whose conversation is a session.
func SessionName(agentName, key string) string { return agentName + "@" + key }

// SessionKey returns the key in a name that [SessionName] gave for that agent.
func SessionKey(name, agentName string) (key string, isSession bool) {
	return strings.CutPrefix(name, SessionName(agentName, ""))
}

// SplitName undoes [NumberedName]. A name with no number comes back whole, with 0.
func SplitName(name string) (agentName string, n int) {
	at := strings.LastIndexByte(name, '#')
	if at < 0 {
		return name, 0
	}
	n, err := strconv.Atoi(name[at+1:])
	if err != nil {
		return name, 0
	}
	return name[:at], n
}
