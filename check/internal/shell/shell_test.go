package shell

import (
	"strings"
	"testing"
)

func TestHowALineUsesAVariable(t *testing.T) {
	for text, want := range map[string]string{
		`echo $x`: "split", `echo a${x}b`: "split", `cat > $x`: "split", `for f in $x; do :; done`: "split", `echo "$(cat $x)"`: "split",
		`echo "$x"`: "", `y=$x`: "", `[[ $x == a ]]`: "", `case $x in a) ;; esac`: "", `cat <<< $x`: "", "cat <<E\n$x\nE": "", `echo ${#x}`: "",
		`echo $((x + 1))`: "evaluated set", `[[ "$x" -gt 1 ]]`: "evaluated", `echo "$(( $(echo "$x" | wc -c) ))"`: "",
		`echo "${!x}"`: "evaluated", `echo "${x:-a}"`: "default",
		`x=1; echo "$x"`: "set", `read -r x; echo "$x"`: "set", `for x in a; do echo "$x"; done`: "set", `. ./env; echo "$x"`: "set",
		`f() { local x; echo "$x"; }`: "set", `exec {x}<a; echo "$x"`: "set",
	} {
		line, mistake := Parse(text)
		if mistake != nil || len(line.Uses) != 1 {
			t.Fatalf("%s gives %+v, %+v", text, line, mistake)
		}
		var got []string
		add := func(holds bool, word string) {
			if holds {
				got = append(got, word)
			}
		}
		add(line.Uses[0].Split, "split")
		add(line.Uses[0].Evaluated, "evaluated")
		add(line.Uses[0].HasDefault, "default")
		add(line.MaySet("x"), "set")
		if strings.Join(got, " ") != want {
			t.Errorf("in %s, x is %q, want %q", text, got, want)
		}
	}
}
