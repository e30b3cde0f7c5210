package runner_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/runner/agent"
)

// BenchmarkWideMap runs 1,000 items 200 at a time, and measures the memory in use while all 200 are in a turn.
func BenchmarkWideMap(b *testing.B) {
	const items, concurrency = 1000, 200
	names := make([]string, items)
	for i := range names {
		names[i] = fmt.Sprint("item", i)
	}
	f := checktest.Text(b, flowText("f", fmt.Sprintf(
		"nodes: [{id: each, map: [%s], concurrency: %d, do: [{id: look, agent: reader, reads: [item]}]}]",
		strings.Join(names, ", "), concurrency)))
	var memory runtime.MemStats
	for b.Loop() {
		w := newWorld(f, 1)
		var started atomic.Int32
		var measured sync.WaitGroup
		measured.Add(1)
		w.onTurn = func(context.Context, agent.Turn) *agent.Result {
			if started.Add(1) == concurrency {
				runtime.ReadMemStats(&memory)
				measured.Done()
			}
			measured.Wait()
			return nil
		}
		must(w.live(b.Context(), together))
	}
	b.ReportMetric(float64(memory.HeapInuse+memory.StackInuse)/1e6, "MB-in-use")
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*items), "µs/visit")
}
