package tool

import (
	"crypto/hmac"
	"maps"
	"strconv"
	"strings"
	"time"
)

// approvalLifetime is how long a job may be left alone before the person is asked again.
const approvalLifetime = 30 * time.Minute

// Approving lets what a person has approved hold in the call that continues this one. It holds only for exactly these arguments,
// so they must be complete. It can be used more than once: a job that calls it does nothing twice for one continuation.
func (c *Call) Approving(next Continuation) Continuation {
	if delete(next, ArgApproval); len(c.approved) == 0 {
		return next
	}
	payload := strings.Join(append([]string{strconv.FormatInt(time.Now().Add(approvalLifetime).Unix(), 10)}, c.approved...), "~")
	return next.With(ArgApproval, payload+"."+c.runtime.sealer.sign(payload, c.approvalBinding(next)))
}

// Approved says that a person has approved some of the call's writes, in it or in one that it continues.
func (c *Call) Approved() bool { return len(c.approved) > 0 }

// carriedApproval gives the keys of the steps that the call's argument approves, and none where that is forged, altered or old.
func (r *Runtime) carriedApproval(in *admitted) []string {
	payload, signature, _ := strings.Cut(argument[string](in.args, ArgApproval), ".")
	if payload == "" || !hmac.Equal([]byte(signature), []byte(r.sealer.sign(payload, in.approvalBinding(Continuation(in.args))))) {
		return nil
	}
	parts := strings.Split(payload, "~")
	if expiry, _ := strconv.ParseInt(parts[0], 10, 64); time.Now().Unix() > expiry {
		return nil
	}
	return parts[1:]
}

// approvalBinding does not depend on how a client spells the JSON.
func (in *admitted) approvalBinding(args Continuation) []byte {
	args = maps.Clone(args)
	delete(args, ArgApproval)
	canonical := encode(args)
	_ = canonical.Canonicalize() // It has just been encoded.
	return encode([]string{ArgApproval, in.caller.Name, in.cluster.Name(), in.Tool.Name, string(canonical)})
}
