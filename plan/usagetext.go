package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/progress"
)

// Sheet is a table of a [progress.Summary], as text.
type Sheet struct {
	Header []string
	Rows   []SheetRow
}

// SheetRow is one row. Its first cell names it, and the rest are figures.
type SheetRow struct {
	// Depth is how far a delegate is below a node's own subagent.
	Depth int
	Cells []string
}

// Sheets returns the summary by node, by subagent and by life.
func Sheets(s progress.Summary) (nodes, subagents, lives Sheet) {
	nodes = newSheet("node", "visits")
	subagents = newSheet("subagent", "requests")
	lives = newSheet("life", "at once")
	for _, node := range s.Nodes {
		nodes.add(0, node.Node, node.Visits, node.Usage)
	}
	nodes.add(0, "in all", len(s.Visits), s.Total)
	subagents.addTree(0, s.Subagents)
	for _, life := range s.Lives {
		lives.add(0, fmt.Sprintf("%d, %s", life.Life, life.State), life.Parallelism.Peak, life.Usage)
	}
	if s.Total.CacheRead == 0 && s.Total.CacheWrite == 0 {
		for _, sheet := range []*Sheet{&nodes, &subagents, &lives} {
			sheet.dropCache()
		}
	}
	return nodes, subagents, lives
}

func newSheet(name, count string) Sheet {
	return Sheet{Header: []string{name, count, "time", "in", "out", "cache read", "cache write", "cost"}}
}

func (s *Sheet) add(depth int, name string, count int, u agent.Usage) {
	time := Duration(u.WallMs)
	if u.WallMs == 0 && u.Turns > 0 {
		time = "?"
	}
	s.Rows = append(s.Rows, SheetRow{depth, []string{
		name, strconv.Itoa(count), time,
		Tokens(u.Input), Tokens(u.Output), Tokens(u.CacheRead), Tokens(u.CacheWrite), Cost(u.Cost),
	}})
}

func (s *Sheet) dropCache() {
	first := slices.Index(s.Header, "cache read")
	s.Header = slices.Delete(s.Header, first, first+2)
	for i, row := range s.Rows {
		s.Rows[i].Cells = slices.Delete(row.Cells, first, first+2)
	}
}

func (s *Sheet) addTree(depth int, subagents []*progress.SubagentUsage) {
	for _, subagent := range subagents {
		s.add(depth, subagent.Subagent, subagent.Requests, subagent.Usage)
		s.addTree(depth+1, subagent.Children)
	}
}

// UsageLines draws the summary by node, and by life when there are several.
func UsageLines(s progress.Summary) []styled.Line {
	nodes, _, lives := Sheets(s)
	lines := nodes.lines()
	if len(s.Lives) > 1 {
		lines = append(lines, nil)
		lines = append(lines, lives.lines()...)
	}
	return slices.Concat(lines, []styled.Line{nil, styled.New(styled.Plain, atOnce(s.Parallelism))}, UnfinishedLines(s.Unfinished))
}

// UnfinishedLines warns that some requests broke off, if any did.
func UnfinishedLines(requests int) []styled.Line {
	if requests == 0 {
		return nil
	}
	text := styled.Count(requests, "request") + " broke off, so the provider may bill more than is shown"
	return []styled.Line{styled.New(styled.Warning, "! ").Add(styled.Plain, text)}
}

func (s Sheet) lines() []styled.Line {
	cells := func(style styled.Style, texts []string) []styled.Line {
		row := make([]styled.Line, len(texts))
		for i, text := range texts {
			row[i] = styled.New(style, text)
		}
		return row
	}
	rows := [][]styled.Line{cells(styled.Faint, s.Header)}
	for _, row := range s.Rows {
		rows = append(rows, cells(styled.Plain, row.Cells))
	}
	return styled.Table(rows)
}

func atOnce(p progress.Parallelism) string {
	return fmt.Sprintf("up to %s at once, %.1f on average", styled.Count(p.Peak, "turn"), p.Mean)
}
