package standin

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"time"
)

// selfSigned makes a throwaway certificate, and the hash by which Chrome is told to accept only that key.
func selfSigned() (certificate tls.Certificate, keyHash string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate, "", err
	}
	template := &x509.Certificate{
		DNSNames:    []string{"chatgpt.com", sandboxHosts},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(7 * 24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return certificate, "", err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return certificate, "", err
	}
	hash := sha256.Sum256(leaf.RawSubjectPublicKeyInfo)
	certificate = tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
	return certificate, base64.StdEncoding.EncodeToString(hash[:]), nil
}
