package secrets

import (
	"path"
	"slices"
	"strings"
)

var (
	secretNames = []string{
		".ssh", ".aws", ".gnupg", ".gcloud", ".azure", ".kube", ".docker", ".bridge",
		".npmrc", ".netrc", "_netrc", ".pgpass", ".htpasswd", ".dockercfg", ".pypirc", ".git-credentials",
		".vault-token", ".s3cfg", ".my.cnf", ".dev.vars", "kubeconfig",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk",
	}
	secretEndings = []string{
		".pem", ".key", ".p12", ".pfx", ".pkcs12", ".keystore", ".jks", ".ppk", ".kdbx", ".gpg", ".p8", ".ovpn",
		".tfstate", ".tfstate.backup", ".tfvars", ".tfvars.json", ".env",
	}
	dataEndings     = []string{".json", ".yaml", ".yml", ".ini", ".toml", ".txt", ".csv"}
	credentialStems = []string{"credentials", "secret", "secrets"}
	credentialParts = []string{"service-account", "service_account", "serviceaccount", "adminsdk", "client_secret"}
	templateEndings = []string{".example", ".sample", ".template", ".tmpl", ".dist"}
)

// IsSecretPath reports whether a slash-separated path, or a folder on it, is
// named like a store of credentials. Source files and templates are not.
func IsSecretPath(slashPath string) bool {
	for segment := range strings.SplitSeq(strings.ToLower(slashPath), "/") {
		// Windows opens "key.pem." and "key.pem " as key.pem.
		if secretName(strings.TrimRight(segment, ". ")) {
			return true
		}
	}
	return false
}

func secretName(name string) bool {
	for _, backup := range []string{"~", ".bak", ".old", ".orig"} {
		name = strings.TrimSuffix(name, backup)
	}
	if hasAnySuffix(name, templateEndings) {
		return false
	}
	if strings.HasPrefix(name, ".env") || slices.Contains(secretNames, name) || hasAnySuffix(name, secretEndings) {
		return true
	}
	ending := path.Ext(name)
	stem := strings.TrimPrefix(strings.TrimSuffix(name, ending), ".")
	if !slices.Contains(dataEndings, ending) || hasAnySuffix(stem, templateEndings) {
		return false
	}
	first, _, _ := strings.Cut(stem, ".")
	return slices.Contains(credentialStems, first) || containsAny(stem, credentialParts)
}
