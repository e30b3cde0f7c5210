//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

// runMap runs one turn of an agent for each of so many items, whose text is their number.
func runMap(w *world, items, concurrency int, agent string, copies bool) *started {
	w.T.Helper()
	w.Write(".pi/flows/f.md", fmt.Sprintf(`---
name: f
description: d
input: [string]
nodes:
  - { id: each, map-from: input, max: %d, concurrency: %d, copies: %t, do: [{ id: work, agent: %s, reads: [item] }] }
---
## work
Work.
`, items, concurrency, copies, agent))
	list := make([]string, items)
	for i := range list {
		list[i] = fmt.Sprintf("<%d>", i)
	}
	input, _ := json.Marshal(list)
	return w.start("run", "f", string(input), "--concurrency", strconv.Itoa(concurrency)).exits(0)
}

// mostWorktrees runs items that each write a file in a copy, and returns the most worktrees that any request saw.
func mostWorktrees(t testing.TB, items, concurrency int) int {
	t.Helper()
	var w *world
	var mu sync.Mutex
	most := 0
	mu.Lock()
	w = newWorld(t, map[string]string{"a": ""}, func(r modeltest.Request) modeltest.Reply {
		mu.Lock()
		defer mu.Unlock()
		worktrees, _ := os.ReadDir(w.Path(".git/worktrees"))
		most = max(most, len(worktrees))
		if len(r.Results()) > 0 {
			return modeltest.Text("Done.")
		}
		_, item, _ := strings.Cut(r.Prompt(), "<")
		item, _, _ = strings.Cut(item, ">")
		return modeltest.Call("write", map[string]any{"path": "out/" + item, "content": item})
	})
	mu.Unlock()
	runMap(w, items, concurrency, "coder", true)
	landed, _ := os.ReadDir(w.Path("out"))
	mu.Lock()
	if len(landed) != items || most > concurrency || most == 0 {
		t.Errorf("%d of %d items landed, with up to %d worktrees at a concurrency of %d", len(landed), items, most, concurrency)
	}
	return most
}

func TestAMapHoldsFewWorktrees(t *testing.T) {
	t.Parallel()
	mostWorktrees(t, 6, 2)
}

func BenchmarkRun300Copies(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(float64(mostWorktrees(b, 300, 8)), "worktrees")
	}
}

// BenchmarkRun1000Items measures the whole process. The model answers only once 200 turns are in flight.
func BenchmarkRun1000Items(b *testing.B) {
	for b.Loop() {
		crowded := make(chan struct{})
		w := newWorld(b, map[string]string{"a": ""}, func(r modeltest.Request) modeltest.Reply {
			if r.N == 200 {
				close(crowded)
			}
			<-crowded
			return modeltest.Text(strings.Repeat("A line of the report.\n", 100))
		})
		usage, _ := runMap(w, 1000, 200, "scout", false).ProcessState.SysUsage().(*syscall.Rusage)
		megabytes := float64(usage.Maxrss) / 1e3
		if runtime.GOOS == "darwin" {
			megabytes /= 1e3
		}
		b.ReportMetric(megabytes, "peak-MB")
	}
}
