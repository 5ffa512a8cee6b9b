package gate

import (
	"slices"
	"strings"
)

// Hazard is what a request does beyond what its parameters tell, because of how the cluster stands.
// A preflight that finds one raises the request's verdict by it.
type Hazard struct {
	// AmountsTo lists the operations whose effect the request then has.
	AmountsTo []string
	// Why says what happens, as a clause for a refusal, a question or a warning.
	Why     string
	Confirm HazardConfirm
}

// HazardConfirm says who must confirm a hazard.
type HazardConfirm int

const (
	// ByNobody is for a hazard that only a denied tool holds back.
	ByNobody HazardConfirm = iota
	// ByPerson is for a loss that an everyday request risks. It is confirmed where confirming is a limit on the model,
	// and is only a warning where that merely stops slips.
	ByPerson
	// ByAnyone makes the request destructive in every mode.
	ByAnyone
)

func (p *Passage) destroys(hazard Hazard) bool {
	return hazard.Confirm == ByAnyone || hazard.Confirm == ByPerson && p.terms.PersonConfirms
}

// Binds says whether a hazard would hold a request of this call back, so that it must be known before the request is sent.
func (d *Draft) Binds(hazard Hazard) bool {
	p := d.passage
	return slices.ContainsFunc(hazard.AmountsTo, func(id string) bool { return p.gate.deniedAs(id) != "" }) ||
		p.destroys(hazard) && p.terms.Confirm != ConfirmExempt && !p.terms.Confirmed
}

// Raise adds a hazard to the draft, once.
func (d *Draft) Raise(hazard Hazard) {
	if !slices.ContainsFunc(d.hazards, func(known Hazard) bool { return known.Why == hazard.Why }) {
		d.hazards = append(d.hazards, hazard)
	}
}

// weigh refuses a request for a hazard, or writes that into its verdict or its warnings.
func (p *Passage) weigh(request *checked, hazard Hazard) error {
	for _, id := range hazard.AmountsTo {
		if tool := p.gate.deniedAs(id); tool != "" {
			return LimitPolicy.Refusef("%s is refused, because here it does what %s does, which the server's owner has denied (PROXMOX_TOOLS_DENY): %s",
				request.operation.ID, tool, hazard.Why)
		}
	}
	switch verdict := &request.verdict; {
	case p.destroys(hazard):
		verdict.Destructive, verdict.Loses = true, strings.TrimPrefix(verdict.Loses+"; "+hazard.Why, "; ")
	case hazard.Confirm != ByNobody:
		request.warnings = append(request.warnings, hazard.Why)
	}
	return nil
}
