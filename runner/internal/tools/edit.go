package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const (
	editDescription = "Replace exact text in a file. Each oldText must occur exactly once in the file as it was before this call, " +
		"and none may overlap another. Either every edit is made or none is."
	editSchema = `{"type":"object","properties":{"path":{"type":"string"},"edits":{"type":"array","minItems":1,"items":` +
		`{"type":"object","properties":{"oldText":{"type":"string"},"newText":{"type":"string"}},` +
		`"required":["oldText","newText"],"additionalProperties":false}}},"required":["path","edits"],"additionalProperties":false}`
)

type editArgs struct {
	Path  string
	Edits []replacement
}

type replacement struct{ OldText, NewText string }

func (t *tree) edit(ctx context.Context, args editArgs, saw *sighting) (string, error) {
	done, err := t.change(ctx, args.Path, func(old original) (string, error) {
		if old.info == nil {
			*saw = sighting{File: old.fileID()}
			return "", fs.ErrNotExist
		}
		if old.binary() {
			return "", errBinary
		}
		return replace(old.text, args.Edits)
	})
	if err != nil {
		return "", err
	}
	*saw = sighting{File: done.fileID(), Version: done.after, Edited: done.before}
	return "Edited " + args.Path + ".", nil
}

// site is where the edit at index applies, in bytes of the text with LF line ends.
type site struct{ start, end, index int }

// replace matches without regard to line ends, and leaves every byte outside the matches as it is.
func replace(saved string, edits []replacement) (string, error) {
	sites, err := locateAll(withLF(saved), edits)
	if err != nil {
		return "", fmt.Errorf("nothing was changed: %w", err)
	}
	var out strings.Builder
	rest, at := saved, 0
	for _, s := range sites {
		kept, after := cutLF(rest, s.start-at)
		removed, after := cutLF(after, s.end-s.start)
		// New lines end as those that they replace do, or else as the file's do.
		model := removed
		if !strings.Contains(model, "\n") {
			model = saved
		}
		out.WriteString(kept)
		out.WriteString(withEndsOf(model, edits[s.index].NewText))
		rest, at = after, s.end
	}
	out.WriteString(rest)
	if out.String() == saved {
		return "", errors.New("nothing was changed: newText is the same as oldText")
	}
	return out.String(), nil
}

// cutLF cuts text after count bytes, where CRLF counts as one.
func cutLF(text string, count int) (before, after string) {
	end := 0
	for ; count > 0; count-- {
		if strings.HasPrefix(text[end:], "\r\n") {
			end++
		}
		end++
	}
	return text[:end], text[end:]
}

func locateAll(text string, edits []replacement) ([]site, error) {
	var sites []site
	for i, edit := range edits {
		old := withLF(edit.OldText)
		start, err := locate(text, old)
		if err != nil {
			return nil, fmt.Errorf("edits[%d].oldText %w", i, err)
		}
		sites = append(sites, site{start, start + len(old), i})
	}
	slices.SortStableFunc(sites, func(a, b site) int { return a.start - b.start })
	for i := 1; i < len(sites); i++ {
		if sites[i].start < sites[i-1].end {
			return nil, fmt.Errorf("edits[%d] and edits[%d] overlap; make them one edit", sites[i-1].index, sites[i].index)
		}
	}
	return sites, nil
}

func locate(text, old string) (int, error) {
	if old == "" {
		return 0, errors.New("is empty; give the text next to the place, or use write")
	}
	first := strings.Index(text, old)
	if first < 0 {
		return 0, fmt.Errorf("is not in the file. %s", nearest(text, old))
	}
	if next := strings.Index(text[first+1:], old); next >= 0 {
		lineOf := func(at int) int { return 1 + strings.Count(text[:at], "\n") }
		return 0, fmt.Errorf("occurs more than once, first on lines %d and %d; add the text around it", lineOf(first), lineOf(first+1+next))
	}
	return first, nil
}
