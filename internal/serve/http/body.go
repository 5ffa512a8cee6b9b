package http

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/intake"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/quota"
)

const (
	// smallBodyBytes is what is read of a body before there is room for it.
	smallBodyBytes = 16 << 10
	// batchedAnswerCost is for each message of a batch, whose answers the SDK collects, and copies twice to send them.
	batchedAnswerCost = 1 << 20
	maxBatchMessages  = intake.BudgetBytes / batchedAnswerCost
)

var (
	errNoRoom       = errors.New("no room")
	errBatchTooLong = fmt.Errorf("is a batch of more than %d messages", maxBatchMessages)
)

// body is a request's, within the limits and not yet decoded.
type body struct {
	text []byte
	intake.Size
	claim quota.Claim
}

// read needs its claim released even after an error.
func (b *body) read(w http.ResponseWriter, r *http.Request, limit int64, budget intake.Budget) (err error) {
	length := r.ContentLength
	if length > limit {
		return &http.MaxBytesError{Limit: limit}
	} else if length < 0 {
		length = limit
	}
	take := func(cost int64) error {
		var fits bool
		if b.claim, fits = budget.Take(r.Context(), cost, intake.Patience); !fits {
			return errNoRoom
		}
		return nil
	}
	from := http.MaxBytesReader(w, r.Body, limit)
	if b.text, err = io.ReadAll(io.LimitReader(from, smallBodyBytes+1)); err != nil {
		return err
	}
	if len(b.text) <= smallBodyBytes {
		if err = b.measure(); err != nil {
			return err
		}
		return take(b.Cost)
	}
	most := intake.MostCost(int(length))
	if mayBeBatch := !bytes.HasPrefix(bytes.TrimSpace(b.text), []byte("{")); mayBeBatch {
		most = intake.BudgetBytes
	}
	if err = take(most); err != nil {
		return err
	}
	if b.text, err = io.ReadAll(io.MultiReader(bytes.NewReader(b.text), from)); err != nil {
		return err
	}
	err = b.measure()
	b.claim.Shrink(b.Cost)
	return err
}

func (b *body) measure() (err error) {
	if b.Size, err = intake.Measure(b.text); b.Messages > maxBatchMessages {
		return errBatchTooLong
	}
	if b.Messages > 1 {
		b.Cost = min(b.Cost+int64(b.Messages)*batchedAnswerCost, intake.BudgetBytes)
	}
	return err
}

// wantsProgress tells whether any of the messages has a progress token.
func (b *body) wantsProgress() bool {
	messages := gjson.ParseBytes(b.text)
	return slices.ContainsFunc(messages.Array(), func(message gjson.Result) bool {
		return message.Get("params._meta.progressToken").Type != gjson.Null
	})
}

func refuseBody(w http.ResponseWriter, err error) {
	switch tooLarge, _ := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge != nil:
		refuse(w, http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the request is over %d bytes", tooLarge.Limit))
	case errors.Is(err, intake.ErrTooManyValues), errors.Is(err, errBatchTooLong):
		refuse(w, http.StatusRequestEntityTooLarge, "too_large", "the request "+err.Error())
	case errors.Is(err, intake.ErrNotJSON), errors.Is(err, intake.ErrTooDeep):
		refuse(w, http.StatusBadRequest, "invalid_request", "the request "+err.Error())
	case errors.Is(err, errNoRoom):
		refuseAsBusy(w, "other large calls are running")
	default:
		refuse(w, http.StatusBadRequest, "invalid_request", "the request's body was cut off or too slow")
	}
}
