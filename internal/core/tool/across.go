package tool

import "cmp"

// EveryCluster is the value of the argument cluster that asks for one answer about all of them.
const EveryCluster = "*"

// Share is one cluster's part of an answer.
type Share[T any] struct {
	// Cluster is empty unless the caller asked for all.
	Cluster string
	Value   T
}

// Across runs work on the call. Where the caller asked for every cluster, it runs side by side on a call for each,
// under the same terms and through that cluster's own gate. Those on which it fails are named in unchecked,
// and only a failure on all is an error.
func Across[T any](call *Call, work func(*Call) (T, error)) (shares []Share[T], unchecked []string, err error) {
	if call.across == nil {
		value, err := work(call)
		return []Share[T]{{Value: value}}, nil, err
	}
	values := make([]T, len(call.across))
	failures := call.Each(len(values), func(i int) (err error) {
		values[i], err = work(call.across[i])
		return err
	})
	for i, failure := range failures {
		if name := call.across[i].Gate().Name(); failure == nil {
			shares = append(shares, Share[T]{name, values[i]})
		} else {
			unchecked = append(unchecked, "cluster "+name+": "+Reason(failure))
		}
	}
	if len(shares) == 0 {
		return nil, nil, cmp.Or(failures...)
	}
	return shares, unchecked, nil
}
