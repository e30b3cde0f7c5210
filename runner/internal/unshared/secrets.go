package unshared

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// SecretName reports whether a file's name is one under which secrets are usually kept.
// Such a file is a secret when git does not track it and the run did not make it.
func SecretName(name string) bool {
	name = strings.ToLower(name)
	if Env(name) {
		return true
	}
	secret := false
	for _, rule := range secretRules() {
		glob, exception := strings.CutPrefix(rule, "!")
		if exception == secret && matches(glob, name) {
			secret = !exception
		}
	}
	return secret
}

// matches is [path.Match], but quick for the usual globs, since every name of a tree is tried.
func matches(glob, name string) bool {
	start, end, wild := strings.Cut(glob, "*")
	if !wild {
		return name == glob
	}
	if !strings.HasPrefix(name, start) || !strings.HasSuffix(name, end[strings.LastIndexByte(end, '*')+1:]) {
		return false
	}
	matched, _ := path.Match(glob, name) // The globs are this file's own.
	return matched
}

// SecretRules returns the names of [SecretName] as the lines of a .gitignore, in lower case:
// "*" is the only wildcard, "!" starts an exception, and the last line that matches decides.
func SecretRules() []string { return slices.Clone(secretRules()) }

var secretRules = sync.OnceValue(func() []string {
	// With an extension, such a name is a public key's or a source file's.
	ssh := []string{"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "!id_*.*"}
	var backups []string
	for glob := range strings.FieldsSeq("*.env .npmrc .netrc id_rsa id_ed25519 *.pem *.key *.tfvars *.tfstate credentials.json") {
		for _, ending := range []string{"~", ".bak", ".backup", ".old", ".orig"} {
			backups = append(backups, glob+ending)
		}
	}
	settings := []string{
		".env.*", ".env-*", ".env_*", "*.env", "*.env.local", ".envrc", ".envrc~", ".envrc.*", ".flaskenv", ".dev.vars", ".secrets",
		".npmrc", ".netrc", "_netrc", ".pypirc", ".pgpass", ".my.cnf", ".s3cfg", ".boto", ".dockercfg", ".htpasswd",
		".git-credentials", ".vault-token", ".vault_pass", ".terraformrc", "kubeconfig", "*.kubeconfig",
		"*.tfvars", "*.tfvars.json", "*.tfstate",
		"credentials", "credentials.json", ".credentials.json", "credentials.toml", "credentials.yaml", "credentials.yml",
		"secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml",
		"client_secret*.json", "service-account*.json", "service_account*.json", "serviceaccountkey.json",
	}
	for _, word := range Examples() {
		settings = append(settings, "!"+word+".*", "!*."+word, "!*."+word+".*", "!.env-"+word, "!.env_"+word)
	}
	// Keys come after the examples, since dist.p12 is a real one.
	keys := []string{
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx",
		"!*.pub.pem", "!*.pub.key", "!*public.pem", "!*public.key", "!*public_key.pem", "!*public-key.pem", "!pubkey.pem",
		"!example.pem", "!example.key", "!*.example.pem", "!*.example.key", "!sample.pem", "!sample.key", "!*.sample.pem", "!*.sample.key",
	}
	return slices.Concat(ssh, backups, settings, keys)
})
