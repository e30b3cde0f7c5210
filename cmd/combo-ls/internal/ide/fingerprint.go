package ide

import (
	"hash/maphash"
	"sync"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
)

var fingerprintSeed = sync.OnceValue(maphash.MakeSeed)

func combine[T comparable](sum uint64, part T) uint64 {
	return maphash.Comparable(fingerprintSeed(), struct {
		sum  uint64
		part T
	}{sum, part})
}

// fingerprintOfFlow stands for a flow's text and for all that it names, through calls.
func (sc *scan) fingerprintOfFlow(file *scanned) (sum uint64) {
	// Each flow that it reaches counts once, so a cycle of calls ends, and leaves none of its flows out.
	reached := []*scanned{file}
	seen := map[*scanned]bool{file: true}
	for i := 0; i < len(reached); i++ {
		sum = combine(combine(sum, reached[i].text.Path), reached[i].text.Text)
		for _, m := range reached[i].mentions {
			switch callee := sc.callee(m); {
			case callee == nil:
				sum = combine(sum, sc.fingerprintOfLeaf(m))
			case !seen[callee]:
				seen[callee] = true
				reached = append(reached, callee)
			}
		}
	}
	return sum
}

// callee returns the flow that a mention leads to, or nil.
func (sc *scan) callee(m mention) *scanned {
	if m.role != findings.Flow {
		return nil
	}
	return sc.byPath[sc.winner(m.role, m.name)]
}

// fingerprintOfLeaf stands for a script, an agent, or a name that leads nowhere.
func (sc *scan) fingerprintOfLeaf(m mention) uint64 {
	name := mention{role: m.role, name: m.name}
	if _, known := sc.fingerprints[name]; !known {
		sc.fingerprints[name] = sc.fingerprintOfName(name)
	}
	return sc.fingerprints[name]
}

func (sc *scan) fingerprintOfName(m mention) uint64 {
	switch path := sc.winner(m.role, m.name); {
	case m.role == findings.Script:
		return combine(0, sc.snapshot.Settings.Scripts && !sc.snapshot.hasScript(sc.view.project.ScriptRoot(), m.name))
	case m.role == findings.Flow && sc.byPath[path] != nil:
		return sc.fingerprintOfFlow(sc.byPath[path])
	case m.role == findings.Agent && path != "":
		// No fault of a flow depends on an agent's prompt, so writing that checks no flow.
		a := sc.view.checker.Catalog.Agent(m.name)
		front, _, _ := syntax.Frontmatter(a.Entry.File()) // a fault is among the agent's
		sum := combine(combine(0, path), a.Entry.File().At(front).Text())
		for _, fault := range a.Faults {
			sum = combine(combine(sum, fault.Message+fault.Hint), fault.Span)
		}
		return sum
	}
	// The fault of a name that leads nowhere suggests the nearest one that does.
	return combine(sc.fingerprintOfNames(m.role), m.name)
}

// fingerprintOfNames stands for the names of all the flows, or of all the agents.
func (sc *scan) fingerprintOfNames(role findings.Role) uint64 {
	key := mention{role: role, name: "\x00every name"}
	sum, known := sc.fingerprints[key]
	if known {
		return sum
	}
	if role == findings.Flow {
		for _, entry := range sc.view.checker.Catalog.Flows() {
			sum = combine(sum, entry.Name)
		}
	} else {
		for _, a := range sc.view.checker.Catalog.Agents() {
			sum = combine(sum, a.Name)
		}
	}
	sc.fingerprints[key] = sum
	return sum
}
