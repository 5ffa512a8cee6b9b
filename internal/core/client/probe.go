package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
)

// Probe connects to one address and hangs up, without a request and so without a credential.
// It returns the certificate even where the options do not trust it, and none for plain HTTP.
func Probe(ctx context.Context, address Address, options Options) (*x509.Certificate, error) {
	trust, err := options.TLS.Config()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(options.Timeout, DefaultTimeout))
	defer cancel()
	certificate, err := handshake(ctx, address, &tls.Config{InsecureSkipVerify: true})
	if err == nil && options.TLS.Checks() {
		_, err = handshake(ctx, address, trust)
	}
	if err != nil {
		failure := networkFailure(err, false)
		failure.Address, failure.Message = address.String(), oneLine(failure.Message)
		return certificate, failure
	}
	return certificate, nil
}

func handshake(ctx context.Context, address Address, config *tls.Config) (*x509.Certificate, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if address.PlainHTTP {
		return nil, nil
	}
	config.ServerName = address.Host
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	return secured.ConnectionState().PeerCertificates[0], nil
}
