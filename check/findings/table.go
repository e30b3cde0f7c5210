package findings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// TableKey is one key that a mapping may hold.
type TableKey struct {
	Name     string
	Form     Form
	Required bool
	// IfMissing is the code of the fault when it is required and absent. The default is `missing-key`.
	IfMissing faults.Code
	// Fill is the value that a fix writes when the key is missing. Empty offers no fix.
	Fill string
	// Draft is set when Fill is only a placeholder.
	Draft bool
	// Synonyms are what other tools call it, which a writer may try first.
	Synonyms []string
	// Doc says what the key means, in Markdown.
	Doc string
}

// Table is the keys of one kind of mapping.
type Table struct {
	// What names the mapping in a message, as in "an agent node".
	What string
	Keys []TableKey
	// Offered narrows the keys that are offered in place of an unknown one. It may be nil.
	Offered func(key string) bool
	// Intercept sees each entry first. When it returns true, it has dealt with the entry. It may be nil.
	Intercept func(pair syntax.Pair) bool
	// Missing is where a missing key is reported. When it is empty, that is the first key.
	Missing source.Span
}

// Values holds the entries of a mapping whose values have the form that their keys ask for.
type Values []syntax.Pair

// Pair returns an entry, whose Key and Value are nil when it is absent or unusable.
func (values Values) Pair(key string) syntax.Pair {
	for _, pair := range values {
		if pair.Key.Text == key {
			return pair
		}
	}
	return syntax.Pair{}
}

// Get returns a value, or nil when it is absent or unusable.
func (values Values) Get(key string) *syntax.Value { return values.Pair(key).Value }

// At returns the place of a key under the place at, which is empty for a whole file.
func At(at, key string) string {
	if at == "" {
		return key
	}
	return at + "." + key
}

// Read reports the unknown, mistyped and missing keys of a mapping at a place.
//
// Guessed holds each misspelt key under the name that it probably has, so that
// an editor can still see into its value.
func (t Table) Read(r *Report, mapping *syntax.Value, at string) (values, guessed Values) {
	values = make(Values, 0, min(len(mapping.Pairs), len(t.Keys)))
	var misspelt map[string]*faults.Fault
	for _, pair := range mapping.Pairs {
		key, known := t.find(pair.Key.Text)
		if r.Recording {
			r.Record(t.ref(r, mapping, pair, key))
		}
		switch {
		case t.Intercept != nil && t.Intercept(pair):
		case !known:
			fault := r.Add(faults.UnknownKey, At(at, pair.Key.Text), pair.Key.Span, "%s has no key `%s`", t.What, syntax.Clip(pair.Key.Text))
			name := t.explainUnknown(r, fault, mapping, pair)
			if meant, ok := t.find(name); ok {
				if misspelt == nil {
					misspelt = map[string]*faults.Fault{}
				}
				misspelt[meant.Name] = fault
				if meant.Form.Fits(pair.Value) {
					renamed := *pair.Key
					renamed.Text = meant.Name
					guessed = append(guessed, syntax.Pair{Key: &renamed, Value: pair.Value})
				}
			}
		case key.Form.Check(r, pair, at):
			values = append(values, pair)
		}
	}
	for _, key := range t.Keys {
		if key.Required && mapping.Get(key.Name) == nil {
			t.missing(r, mapping, key, at, misspelt[key.Name])
		}
	}
	return values, guessed
}

func (t Table) find(name string) (TableKey, bool) {
	for _, key := range t.Keys {
		if key.Name == name {
			return key, true
		}
	}
	return TableKey{}, false
}

func (t Table) ref(r *Report, mapping *syntax.Value, pair syntax.Pair, key TableKey) Ref {
	return Ref{
		Role: Key, Name: pair.Key.Text, Span: pair.Key.StrSpan(r.File), Doc: key.Doc,
		Choices: func() []Choice {
			var lacking []Choice
			for _, key := range t.Keys {
				if key.Name == pair.Key.Text || mapping.Get(key.Name) == nil && (t.Offered == nil || t.Offered(key.Name)) {
					lacking = append(lacking, Choice{Role: Key, Name: key.Name, Doc: key.Doc})
				}
			}
			return lacking
		},
	}
}

// explainUnknown adds to the fault of a key that the table lacks, and returns the one that it misspells, if any.
func (t Table) explainUnknown(r *Report, fault *faults.Fault, mapping *syntax.Value, pair syntax.Pair) string {
	name := pair.Key.Text
	for _, key := range t.Keys {
		if slices.Contains(key.Synonyms, name) && mapping.Get(key.Name) == nil {
			fault.Hint = "here that is `" + key.Name + "`"
			fault.Fix = faults.ChangeTo(pair.Key.Span, key.Name)
			return key.Name
		}
	}
	switch {
	case name == "<<":
		fault.Hint = "there are no merge keys: use an alias for a whole value"
	case name == "prompt" || name == "instructions":
		fault.Hint = "a prompt goes in the body, under `## <id>`"
	case name == "sandbox" || name == "secrets":
		fault.Hint = "`sandbox` and `secrets` go on a `check`, a `run` or a `commit`, and `sandbox` also in an agent's file"
	case strings.Contains(name, "\u00a0"):
		fault.Hint = "it holds a no-break space, which YAML does not take for a space"
	}
	return r.Suggest(fault, t.ref(r, mapping, pair, TableKey{}))
}

// missing reports a required key. misspelt is the fault of the key that was meant as it, or nil.
func (t Table) missing(r *Report, mapping *syntax.Value, key TableKey, at string, misspelt *faults.Fault) {
	span := t.Missing
	if span == (source.Span{}) {
		span = mapping.Span
		if len(mapping.Pairs) > 0 {
			span = mapping.Pairs[0].Key.Span
		}
	}
	fault := r.Add(cmp.Or(key.IfMissing, faults.MissingKey), At(at, key.Name), span, "%s needs `%s`", t.What, key.Name)
	if misspelt != nil {
		ShareCause(fault, misspelt)
		return
	}
	fault.Hint = "`" + key.Name + "` takes " + key.Form.Wants
	if entry := key.Name + ": " + key.Fill; key.Fill != "" {
		fault.Fix = &faults.Fix{Title: "Add `" + entry + "`", Edits: []faults.Edit{syntax.AddPair(r.File, mapping, entry)}, Draft: key.Draft}
	}
}
