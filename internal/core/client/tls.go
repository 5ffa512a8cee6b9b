package client

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// TLSOptions say which certificates to trust. The zero value trusts the system's authorities.
type TLSOptions struct {
	// Insecure accepts any certificate. It has no effect once Fingerprints or CAPEM is set.
	Insecure bool
	// Fingerprints are SHA-256 digests, one of which the certificate must have. Without CAPEM nothing else is checked.
	Fingerprints []string
	// CAPEM holds the authorities to trust in place of the system's.
	CAPEM []byte
}

// Checks reports whether a certificate can be refused.
func (o TLSOptions) Checks() bool { return !o.Insecure || len(o.Fingerprints) > 0 || len(o.CAPEM) > 0 }

// ParseFingerprint reads a SHA-256 fingerprint as Proxmox or openssl prints it, and returns it in Proxmox's form.
func ParseFingerprint(text string) (string, error) {
	text = strings.ToLower(strings.TrimSpace(text[strings.LastIndexByte(text, '=')+1:]))
	digest, err := hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(text, "sha256:"), ":", ""))
	if err != nil || len(digest) != sha256.Size {
		return "", errors.New("expected a SHA-256 fingerprint: 32 pairs of hex digits, as in AB:CD:...:EF")
	}
	return formatFingerprint(digest), nil
}

// Fingerprint returns a certificate's SHA-256 fingerprint as Proxmox prints it.
func Fingerprint(certificate *x509.Certificate) string {
	digest := sha256.Sum256(certificate.Raw)
	return formatFingerprint(digest[:])
}

func formatFingerprint(digest []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", digest), " ", ":")
}

// ParseAuthorities reads PEM certificates.
func ParseAuthorities(pem []byte) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, errors.New("expected PEM certificates, each beginning with -----BEGIN CERTIFICATE-----")
	}
	return pool, nil
}

// pinError ends a handshake, and so comes before any credential is sent.
type pinError struct{ seen string }

func (e pinError) Error() string { return "its fingerprint " + e.seen + " is not a pinned one" }

// Config checks certificates as the options say.
func (o TLSOptions) Config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(o.CAPEM) > 0 {
		var err error
		if config.RootCAs, err = ParseAuthorities(o.CAPEM); err != nil {
			return nil, err
		}
	} else {
		// A pin takes the place of the chain, which a self-signed node does not have.
		config.InsecureSkipVerify = o.Insecure || len(o.Fingerprints) > 0
	}
	if len(o.Fingerprints) == 0 {
		return config, nil
	}
	pins := make([]string, len(o.Fingerprints))
	for i, text := range o.Fingerprints {
		var err error
		if pins[i], err = ParseFingerprint(text); err != nil {
			return nil, err
		}
	}
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if seen := Fingerprint(state.PeerCertificates[0]); !slices.Contains(pins, seen) {
			return pinError{seen}
		}
		return nil
	}
	return config, nil
}
