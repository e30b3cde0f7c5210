package dryrun

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/runner/sites"
)

// TestThePageShowsTheRealSearch holds the worked example of the manual to the menu and the graph that its flow has.
func TestThePageShowsTheRealSearch(t *testing.T) {
	data, err := os.ReadFile("../docs/search.md")
	if err != nil {
		t.Fatal(err)
	}
	page := strings.ReplaceAll(string(data), "\r\n", "\n")
	_, text, _ := strings.Cut(page, "```markdown\n")
	text, _, _ = strings.Cut(text, "```")
	report, err := Paths(t.Context(), sites.Of(checktest.Flow(t, checktest.Files{".pi/flows/vet.md": text}, "vet")))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"```text\n" + drawMenu(report.search.menu) + "```",
		"```text\n" + drawGraph(report.search) + "```",
		fmt.Sprintf("%d points, in %d steps", report.States, report.Steps),
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page should hold:\n%s", want)
		}
	}
}

func drawMenu(m *menu) string {
	var out strings.Builder
	for _, site := range slices.Concat([]*sites.Site{nil}, m.tree.All) {
		name := nameOf(site)
		for i, option := range m.of(site) {
			fmt.Fprintf(&out, "%-6s %d  %s\n", name, i, answers.Inline(option(nil).Data, nil))
			name = ""
		}
	}
	return out.String()
}

func drawGraph(s *search) string {
	points := s.inOrder()
	slices.SortFunc(points, func(a, b *point) int { return a.serial - b.serial })
	label := func(p *point) string { return fmt.Sprintf("%c %s", 'A'+p.serial, nameOf(p.site)) }
	var out strings.Builder
	for _, p := range points {
		name := label(p)
		for option, e := range p.edges {
			if e.to != nil {
				fmt.Fprintf(&out, "%-8s %d → %s\n", name, option, label(e.to))
			} else {
				fmt.Fprintf(&out, "%-8s %d → %s\n", name, option, e.way)
			}
			name = ""
		}
	}
	return out.String()
}

func nameOf(site *sites.Site) string {
	if site == nil {
		return "input"
	}
	return site.ID
}
