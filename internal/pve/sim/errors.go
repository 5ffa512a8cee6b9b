package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"time"
)

// Statuses that a node makes up when it cannot forward a request.
const (
	statusNodeUnreachable = 595
	statusNodeTimeout     = 596
)

// errorBody is the form in which an error's text follows the status line.
type errorBody int

const (
	jsonBody  errorBody = iota // from a handler
	plainBody                  // from the HTTP layer
	noBody
)

// apiError is a refusal in Proxmox's terms.
type apiError struct {
	status  int
	message string
	params  map[string]string
	body    errorBody
	// hold is the real time that passes before the answer.
	hold time.Duration
	// retry says that the request is tried once more after the hold.
	retry bool
}

func (e *apiError) Error() string { return e.message }

// fail is a handler's failure: not found, a conflict, a lock, a wrong state.
func fail(format string, args ...any) *apiError {
	return &apiError{status: http.StatusInternalServerError, message: fmt.Sprintf(format, args...) + "\n"}
}

func badParams(params map[string]string) *apiError {
	return &apiError{status: http.StatusBadRequest, message: "Parameter verification failed.\n", params: params}
}

func badParam(name, format string, args ...any) *apiError {
	return badParams(map[string]string{name: fmt.Sprintf(format, args...)})
}

func forbidden(why string) *apiError {
	return &apiError{status: http.StatusForbidden, message: "Permission check failed (" + why + ")\n"}
}

func unauthorized(reason string) *apiError {
	return &apiError{status: http.StatusUnauthorized, message: reason, body: noBody}
}

func refusedByServer(status int, format string, args ...any) *apiError {
	return &apiError{status: status, message: fmt.Sprintf(format, args...), body: plainBody}
}

func nodeUnreachable() *apiError {
	return &apiError{status: statusNodeUnreachable, message: "Connection refused", body: noBody}
}

func nodeTimeout(hold time.Duration) *apiError {
	return &apiError{status: statusNodeTimeout, message: "Connection timed out", body: noBody, hold: hold}
}

func noQuorum() *apiError { return fail("cluster not ready - no quorum?") }

// firstError returns the first check that failed, since Proxmox reports only one.
func firstError(checks ...error) error {
	return cmp.Or(checks...)
}

// failIf is a check that fails where a condition holds.
func failIf(wrong bool, format string, args ...any) error {
	if wrong {
		return fail(format, args...)
	}
	return nil
}

// orElse returns what a look-up found, or the refusal where that is nil.
func orElse[T any](item *T, missing *apiError) (*T, error) {
	if item == nil {
		return nil, missing
	}
	return item, nil
}
