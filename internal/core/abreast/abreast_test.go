package abreast

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkRunsEightAtATimeAndTheFirstErrorCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := Try(17, func(i int) error {
			time.Sleep(time.Second)
			if i%5 == 4 {
				return fmt.Errorf("piece %d", i)
			}
			return nil
		})
		if rounds := time.Since(began) / time.Second; rounds != 3 || fmt.Sprint(err) != "piece 4" {
			t.Errorf("%d rounds, %v", rounds, err)
		}
	})
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %s", cause)
		}
	}()
	Run(func() {}, func() { panic("broken") })
}

func TestSharedWorkIsDoneOnceForEachKey(t *testing.T) {
	var once Once[int]
	var calls atomic.Int32
	refused := errors.New("refused")
	Each(20, func(i int) {
		value, err := once.Get(fmt.Sprint(i%2), func() (int, error) {
			calls.Add(1)
			return i % 2, refused
		})
		if value != i%2 || !errors.Is(err, refused) {
			t.Errorf("piece %d got %d, %v", i, value, err)
		}
	})
	if calls.Load() != 2 {
		t.Errorf("%d calls", calls.Load())
	}
}
