package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// releaseBuild builds the program as a release does. The test binary starts more slowly.
func releaseBuild(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "combo")
	build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", path, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

// timings holds the milliseconds of whole processes, from start to exit.
type timings []float64

func (t *timings) run(w *world, program string, args ...string) {
	start := time.Now()
	w.startProgram(program, args...).exits(0)
	*t = append(*t, time.Since(start).Seconds()*1e3)
}

func (t *timings) median() float64 { return slices.Sorted(slices.Values(*t))[len(*t)/2] }

// BenchmarkCheckBesideActionlint has the two programs take turns on distinct files of equal size.
func BenchmarkCheckBesideActionlint(b *testing.B) {
	peer, err := exec.LookPath("actionlint")
	if err != nil {
		b.Fatal(err)
	}
	combo := releaseBuild(b)
	for _, c := range []struct{ files, size int }{{1, 1}, {1, 10}, {1, 100}, {100, 1}, {1000, 1}} {
		b.Run(fmt.Sprintf("%d-files-of-size-%d", c.files, c.size), func(b *testing.B) {
			w := worldAt(b, map[string]string{"a": ""}, "http://127.0.0.1")
			for i := range c.files {
				flow := benchFlow(fmt.Sprint("f", i), c.size, uint64(i))
				w.Write(fmt.Sprintf(".pi/flows/f%d.md", i), flow)
				w.Write(fmt.Sprintf(".github/workflows/f%d.yml", i), benchWorkflow(len(flow), uint64(i)))
			}
			var ours, theirs timings
			for b.Loop() {
				ours.run(w, combo, "check")
				theirs.run(w, peer, "-shellcheck=", "-pyflakes=")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.median(), "ms")
			b.ReportMetric(theirs.median(), "peer-ms")
			b.ReportMetric(ours.median()/theirs.median(), "of-peer")
		})
	}
}

// BenchmarkCommands times each command at three sizes, on a model that answers at once. At size 1
// the project has 10 flows, of which f has 15 nodes and 9 turns, with 10 tests.
func BenchmarkCommands(b *testing.B) {
	combo := releaseBuild(b)
	for _, size := range []int{1, 10, 100} {
		w := newWorld(b, map[string]string{"a": ""}, obedient())
		for i := range 10*size - 1 {
			w.Write(fmt.Sprintf(".pi/flows/g%d.md", i), benchFlow(fmt.Sprint("g", i), 1, uint64(i)))
		}
		w.Write(".pi/flows/f.md", benchFlow("f", size, 0))
		w.Write(
			".pi/flows/g0.test.yaml",
			"tests:\n"+stages("  - { name: t<n>, input: <word>, fill: true, expect: { ok: true } }\n", 10*size, 0, "", ""),
		)
		w.Write(".pi/workflows/s.js", fmt.Sprintf("export const meta = { name: 's', description: 'd' }\n"+
			"return await parallel(Array.from({ length: %d }, () => () => run_agent('hello', { profile: 'scout' })))\n", 9*size))
		w.Git("add", "-A")
		w.Git("commit", "-qm", "Add the flows")
		task := strings.Repeat("A line of the task.\n", 50*size)
		for _, args := range [][]string{
			{"check"}, {"check", "f"}, {"check", "f", "--format", "sarif"}, {"explain", "unknown-agent"}, {"flows"}, {"agents"},
			{"plan", "f"}, {"plan", "f", "--format", "mermaid"}, {"dry-run", "f", "x"}, {"paths", "f"}, {"test"},
			{"run", "f", "x"}, {"show"}, {"show", "--format", "html"}, {"show", "--format", "answers"}, {"runs"},
			{"experiment", "f", "x", "--model", "lab/m", "--repeat", "2"}, {"script", "s"},
			{"agent", "scout", task}, {"step", "scout", task}, {"chain"},
			{"swarm", `> call board {"action": "post", "text": "t", "vote": "v"}`, "--until", "agree", "--members", fmt.Sprint(min(3*size, 16))},
			{"init"},
		} {
			words := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return strings.Contains(word, " ") })
			b.Run(fmt.Sprintf("size-%d/%s", size, strings.Join(words, " ")), func(b *testing.B) {
				var all timings
				for b.Loop() {
					all.run(w, combo, args...)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(all.median(), "ms")
			})
		}
	}
}
