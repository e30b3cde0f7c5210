package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"
)

// KeyVariables returns the names of the environment variables that may hold a key, sorted.
func (r *Registry) KeyVariables() []string {
	names := otherKeyVariables()
	for _, b := range builtins() {
		if b.keyVariable != "" {
			names = append(names, b.keyVariable)
		}
	}
	for _, setting := range r.secretSettings() {
		if !strings.HasPrefix(setting, "!") {
			names = append(names, variables(setting)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Secrets returns the keys in the environment and in models.json, and those that
// a command gave for the models resolved so far. Placeholders, such as "none", are left out.
func (r *Registry) Secrets() []string {
	r.mu.Lock()
	secrets := slices.Collect(maps.Values(r.outputs))
	r.mu.Unlock()
	for _, name := range r.KeyVariables() {
		secrets = append(secrets, r.getenv(name))
	}
	for _, setting := range r.secretSettings() {
		isPlaceholder := len(setting) < 20 && !strings.ContainsFunc(setting, unicode.IsDigit)
		if !strings.HasPrefix(setting, "!") && variables(setting) == nil && !isPlaceholder {
			secrets = append(secrets, strings.TrimPrefix(setting, "Bearer "))
		}
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return len(secret) < shortestSecret || isStandIn(secret) })
}

// isStandIn reports whether a key is one that people give a local server which needs none.
// Blanked, it would spoil what agents read and write.
func isStandIn(key string) bool {
	return slices.Contains([]string{
		"anything", "changeme", "llama.cpp", "lm-studio", "lmstudio", "not-needed", "password", "placeholder", "sk-no-key-required", "whatever",
	}, strings.ToLower(key))
}

// shortestSecret keeps a made-up key from blanking ordinary words in what tools print.
const shortestSecret = 8

// secretSettings returns what models.json says for each key, and for each header that may carry one.
func (r *Registry) secretSettings() []string {
	var settings []string
	add := func(headers map[string]string) {
		for name, value := range headers {
			name = strings.ToLower(name)
			if variables(value) != nil || slices.ContainsFunc([]string{"auth", "key", "token", "secret", "cookie"},
				func(word string) bool { return strings.Contains(name, word) }) {
				settings = append(settings, value)
			}
		}
	}
	for _, provider := range r.models.Providers {
		settings = append(settings, provider.APIKey)
		add(provider.Headers)
		for _, model := range provider.Models {
			add(model.Headers)
		}
	}
	return settings
}

func variables(setting string) []string {
	var names []string
	os.Expand(setting, func(name string) string {
		if isVariable(name) {
			names = append(names, name)
		}
		return ""
	})
	return names
}

func isVariable(name string) bool {
	return name != "" && (name[0] == '_' || unicode.IsLetter(rune(name[0])))
}

func (r *Registry) getenv(name string) string { return strings.TrimSpace(r.config.Getenv(name)) }

// value resolves "$VAR", "${VAR}", "!command" or a literal. The caller holds the lock.
func (r *Registry) value(ctx context.Context, setting string) (string, error) {
	if command, ok := strings.CutPrefix(setting, "!"); ok {
		return r.output(ctx, command)
	}
	for _, name := range variables(setting) {
		if r.getenv(name) == "" {
			return "", fmt.Errorf("%s is not set", name)
		}
	}
	return os.Expand(setting, func(name string) string {
		if !isVariable(name) {
			return "$" + name
		}
		return r.getenv(name)
	}), nil
}

// output runs a command once.
func (r *Registry) output(ctx context.Context, command string) (string, error) {
	if output, ok := r.outputs[command]; ok {
		return output, nil
	}
	if r.config.Shell == nil {
		return "", errors.New("it comes from a command, and this program runs none")
	}
	output, err := r.config.Shell(ctx, command)
	output = strings.TrimSpace(output)
	if err != nil {
		return "", fmt.Errorf("its command failed: %w", err)
	}
	if output == "" {
		return "", errors.New("its command printed nothing")
	}
	r.outputs[command] = output
	return output, nil
}

// authorize replaces the settings for a model's key and headers with their values.
func (r *Registry) authorize(ctx context.Context, m *Model, key string) (err error) {
	if key != "" {
		if m.Key, err = r.value(ctx, key); err != nil {
			return fmt.Errorf("%s needs a key, and %w", m.Name, err)
		}
	}
	if strings.ContainsFunc(m.Key, unicode.IsControl) {
		return fmt.Errorf("the key for %s is more than one line: check %s", m.Name, m.KeySetting)
	}
	for name, setting := range m.Headers {
		if m.Headers[name], err = r.value(ctx, setting); err != nil {
			return fmt.Errorf("%s needs the header %s, and %w", m.Name, name, err)
		}
	}
	return nil
}
