package check_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/faults"
)

func flowOf(name, input, nodes, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: d\ninput: %s\nnodes:\n%s---\n%s", name, input, nodes, body)
}

func only(input, nodes, body string) checktest.Files {
	return checktest.Files{".pi/flows/f.md": flowOf("f", input, nodes, body)}
}

// times repeats a text, with # as the count from 1 and @ as the one before.
func times(n int, text string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.NewReplacer("##", "##", "#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(text))
	}
	return out.String()
}

// shapes are projects of size n that would make a careless checker quadratic or exponential.
var shapes = []struct {
	name  string
	small int
	fault faults.Code
	files func(n int) checktest.Files
}{
	{"sequence", 500, "", func(n int) checktest.Files {
		return only(
			"string",
			"- { id: a0, check: a.sh }\n"+times(n, "- { id: a#, agent: reader, reads: [a@], output: { n: number } }\n"),
			times(n, "## a#\nGo.\n"),
		)
	}},
	{"one-line", 500, "", func(n int) checktest.Files {
		return only("string", "  ["+times(n, "{ id: a#, ask: 'é?' }, ")+"]\n", "")
	}},
	{"nested-loops", 5, "", func(n int) checktest.Files {
		const loop = "[{ id: l#, loop: m#.ok, max: 2, carry: { first: input, next: m# }, do: [{ id: m#, map-from: l#.carry, max: 2, do: "
		return only("[{ ok: boolean, more: string }]", "  "+times(n, loop)+"[{ id: a, ask: A }]"+times(n, "}]}]")+"\n", "")
	}},
	{"sibling-loops", 200, "", func(n int) checktest.Files {
		const loop = "  - { id: l#, loop: o.previous.l#.ok, max: 2, carry: { first: o.ledger, next: o.ledger }, do: [{ id: a#, ask: A }] }\n"
		return only("string", "- id: o\n  loop: l1.ok\n  max: 2\n  ledger: o\n  do:\n"+times(n, loop), "")
	}},
	{"doubling-types", 50, "", func(n int) checktest.Files {
		const double = "- { id: m#, map-from: m@, max: 1, do: [{ id: i#, map-from: m@, max: 1, do: [{ id: a#, ask: A }] }] }\n"
		last := fmt.Sprintf("- { id: l, loop: a.ok, max: 2, carry: { first: m%d, next: m%d }, do: [{ id: a, ask: A }] }\n", n, n-1)
		return only("string", "- { id: m0, map: [a], do: [{ id: a0, ask: A }] }\n"+times(n, double)+last, "")
	}},
	{"doubling-calls", 4, "", func(n int) checktest.Files {
		files, name := checktest.Files{}, "f"
		for i := range n - 1 {
			callee := fmt.Sprint("g", i)
			files[".pi/flows/"+name+".md"] = flowOf(name, "string", times(2, "- { id: c#, flow: "+callee+", input: input }\n"), "")
			name = callee
		}
		files[".pi/flows/"+name+".md"] = flowOf(name, "string", "- { id: a, check: a.sh }\n", "")
		return files
	}},
	{"many-faults", 1000, faults.UnknownAddress, func(n int) checktest.Files {
		return only("string", times(n, "- { id: a#, ask: A, reads: [ghost#] }\n"), "")
	}},
	{"shared-carries", 300, "", func(n int) checktest.Files {
		wide := "{ " + times(n, "f#: string, ") + "}"
		const loop = "- { id: l#, loop: a#.ok, max: 2, carry: { first: input.a, next: input.b }, do: [{ id: a#, ask: A }] }\n"
		return only("{ a: "+wide+", b: "+wide+" }", times(n, loop), "")
	}},
	{"wide-schema", 1000, "", func(n int) checktest.Files {
		return only("{ "+times(n, "f#: string, ")+"}", "- { id: a, ask: A, reads: ["+times(n, "input.f#, ")+"] }\n", "")
	}},
}

func checkShape(t testing.TB, checker *check.Checker, want faults.Code) {
	t.Helper()
	result := checker.Flow("f")
	if result.Flow != nil {
		result.Flow.Bound()
	}
	if (result.Flow == nil) != (want != "") || want != "" && result.Faults[0].Code != want {
		t.Fatalf("want %q, got:\n%s", want, describe(result.Faults[:min(len(result.Faults), 3)]))
	}
}

// Memory allocated stands in for time, since it does not depend on the machine's load.
func TestWorkIsLinear(t *testing.T) {
	for _, shape := range shapes {
		var allocated [2]uint64
		for i, n := range [...]int{shape.small, 4 * shape.small} {
			checker := checktest.Checker(t, shape.files(n))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			checkShape(t, checker, shape.fault)
			runtime.ReadMemStats(&after)
			allocated[i] = after.TotalAlloc - before.TotalAlloc
		}
		if allocated[1] > 8*allocated[0] {
			t.Errorf("%s: 4 times the size allocates %d bytes, from %d", shape.name, allocated[1], allocated[0])
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) string {
		return "  " + times(n, "[{ id: m#, map: [a], do: ") + "[{ id: a, ask: A }]" + times(n, "}]") + "\n"
	}
	condition := func(text string) string {
		return "- { id: l, max: 1, do: [{ id: a, ask: A }], loop: '" + text + "' }\n"
	}
	sizes := map[string]func(past int) checktest.Files{
		"nodes":        func(past int) checktest.Files { return only("string", times(20_000+past, "- {id: a#, ask: A}\n"), "") },
		"nested nodes": func(past int) checktest.Files { return only("string", nested(63+past), "") },
		"nested schema": func(past int) checktest.Files {
			return only(times(64+past, "[")+"string"+times(64+past, "]"), nested(0), "")
		},
		"nested condition": func(past int) checktest.Files {
			return only("string", condition(times(64+past, "(")+"a.ok"+times(64+past, ")")), "")
		},
		"long condition": func(past int) checktest.Files {
			return only("string", condition(`input == "`+times(4096-11+past, "é")+`"`), "")
		},
		"aliased text": func(past int) checktest.Files {
			return only("string", "- { id: a0, ask: &q "+strings.Repeat("x", 8<<10)+" }\n"+times(1000+50*past, "- { id: a#, ask: *q }\n"), "")
		},
		"bytes": func(past int) checktest.Files {
			return only("string", nested(0), strings.Repeat("\n", 2<<20+past-len(flowOf("f", "string", nested(0), ""))))
		},
	}
	for name, files := range sizes {
		t.Run(name, func(t *testing.T) {
			checkShape(t, checktest.Checker(t, files(0)), "")
			checkShape(t, checktest.Checker(t, files(1)), faults.LimitExceeded)
		})
	}
	checkShape(t, checktest.Checker(t, only(strings.Repeat("[", 20_000), nested(0), "")), faults.LimitExceeded)
	checkShape(t, checktest.Checker(t, only("string", nested(0), strings.Repeat("## x\n", 50_001))), faults.LimitExceeded)
	checkShape(t, checktest.Checker(t, only("{"+strings.Repeat(",", 1_500_000), nested(0), "")), faults.LimitExceeded)
}

func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range [...]int{shape.small, 4 * shape.small} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				catalog := checktest.Checker(b, shape.files(n)).Catalog
				for b.Loop() {
					checkShape(b, check.New(catalog), shape.fault)
				}
			})
		}
	}
}

// The catalogue's agents are read once. The flow is parsed and checked each time.
func BenchmarkCheckBuild(b *testing.B) {
	checker := checktest.Checker(b, nil)
	entry := checker.Catalog.Flow("build")
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			check.New(checker.Catalog).Entry(entry.WithText(entry.File().Text)).Flow.Bound()
		}
	})
	b.Run("inspect", func(b *testing.B) {
		for b.Loop() {
			checker.Inspect(entry.WithText(entry.File().Text))
		}
	})
}
