package unshared

import (
	"strings"
	"testing"
)

func TestSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `.env .env.local .ENV prod.env Prod.ENV .env~ .env-prod .env_old prod.env.bak .envrc .envrc.local .npmrc .npmrc~ .netrc _netrc
			id_rsa id_rsa.old id_ed25519_work id_rsa.pem key.pem KEY.PEM server.key dist.p12 prod.tfvars a.auto.tfvars.json
			terraform.tfstate.backup .pypirc .git-credentials credentials credentials.json secrets.yaml client_secret_1.json`,
		false: `env.go env secrets.py key.go process.env.d.ts env.d.ts pem.go credentials.go id_rsa_test.go id_generator main.tf .environment
			.env.example .env.local.sample .env-example example.env prod.env.example .npmrc.template example.tfvars prod.example.tfvars
			id_rsa.pub public.pem jwt.pub.pem key.example.pem monkey README.md notes.bak ~`,
	} {
		for name := range strings.FieldsSeq(names) {
			if SecretName(name) != want {
				t.Errorf("SecretName(%q) is not %v", name, want)
			}
		}
	}
}
