package syntax

import (
	"strconv"
	"strings"
)

// withReadableTabs rewrites the two uses of a tab that YAML allows and yaml.v3 refuses. No value or line moves.
//
//   - A blank line or a comment that is indented with a tab is unindented, outside a block scalar.
//   - A block scalar whose text starts with a tab has its indentation spelt out, as in `|2`.
func withReadableTabs(text string) string {
	if !strings.Contains(text, "\t") {
		return text
	}
	var out strings.Builder
	// owner is the column of the last key or dash. A block scalar goes on while its lines are indented further.
	owner, inBlock := -1, false
	after := text
	for line := range strings.Lines(text) {
		after = after[len(line):]
		indent, rest := indentOf(line), strings.TrimLeft(line, " \t")
		switch {
		case inBlock && owner < indent:
		case rest == "" || strings.IndexByte("#\r\n", rest[0]) >= 0:
			if len(line)-len(rest) > indent {
				line = rest
			}
		default:
			var header int
			owner, header = blockHeader(line, owner)
			inBlock = header >= 0
			if inBlock {
				line = withIndentation(line, header, tabbedIndent(after)-owner)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// blockHeader returns the offset of the `|` or `>` that opens a block scalar on a line, or -1. It also returns
// the column of the line's key or last dash, which is still that of the line above when it has neither.
func blockHeader(line string, above int) (owner, header int) {
	line, _, _ = strings.Cut(line, " #")
	line = strings.TrimRight(line, " \t\r\n")
	owner = above
	value := strings.TrimLeft(line, " ")
	for value == "-" || strings.HasPrefix(value, "- ") {
		owner = len(line) - len(value)
		value = strings.TrimLeft(value[1:], " ")
	}
	if colon := strings.Index(strings.ReplaceAll(value, "\t", " ")+" ", ": "); colon >= 0 {
		owner = len(line) - len(value)
		value = strings.TrimLeft(value[colon+1:], " \t")
	}
	if strings.HasPrefix(value, "&") {
		_, value, _ = strings.Cut(value, " ")
		value = strings.TrimLeft(value, " ")
	}
	if style := strings.TrimRight(value, "+-123456789"); style != "|" && style != ">" {
		return owner, -1
	}
	return owner, len(line) - len(value)
}

// tabbedIndent returns the indentation of the first line that is not all spaces, if a tab follows that, or else -1.
func tabbedIndent(text string) int {
	for line := range strings.Lines(text) {
		switch rest := strings.TrimLeft(line, " \r\n"); {
		case strings.HasPrefix(rest, "\t"):
			return indentOf(line)
		case rest != "":
			return -1
		}
	}
	return -1
}

// withIndentation puts a digit after the `|` or `>` at an offset of a line, unless it has one or the indentation is no digit.
func withIndentation(line string, header, indentation int) string {
	indicators := strings.Fields(line[header:])[0]
	if indentation < 1 || indentation > 9 || strings.ContainsAny(indicators, "123456789") {
		return line
	}
	return line[:header+1] + strconv.Itoa(indentation) + line[header+1:]
}
