// Goroutines that block, grow their stacks, are preempted and recover, with a known number of calls.
package main

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const workers, rounds, faults, sleepers = 3, 100, 7, 20

//go:noinline
func square(n int) int { return n * n }

//go:noinline
func send(results chan<- int, n int) { results <- square(n) }

//go:noinline
func worker(results chan<- int, done *sync.WaitGroup) {
	defer done.Done()
	for n := 0; n < rounds; n++ {
		send(results, n)
	}
}

//go:noinline
func collect(results <-chan int) (sum int) {
	for i := 0; i < workers*rounds; i++ {
		sum += <-results
	}
	return sum
}

//go:noinline
func load(pointer *int) int { return *pointer }

//go:noinline
func recovered() int { return 1 }

//go:noinline
func attempt() (caught int) {
	defer func() {
		if recover() != nil {
			caught = recovered()
		}
	}()
	return load(nil)
}

//go:noinline
func bottom() int {
	runtime.GC()
	return 0
}

// Its stack is moved several times on the way down.
//
//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return bottom()
	}
	return descend(depth-1) + 1
}

// Only preemption lets a collection finish while this runs.
//
//go:noinline
func spin(state *atomic.Int32) {
	state.Store(1)
	for state.Load() == 1 {
	}
}

//go:noinline
func resumed() {}

//go:noinline
func spinner(state *atomic.Int32, done *sync.WaitGroup) {
	spin(state)
	resumed()
	done.Done()
}

//go:noinline
func grow(depth int) int {
	if depth == 0 {
		return 0
	}
	return grow(depth-1) + 1
}

//go:noinline
func wokeLeft() {}

//go:noinline
func wokeRight() {}

// The collector shrinks the stacks of these two while they wait.
//
//go:noinline
func left(alarm <-chan int, done *sync.WaitGroup) {
	grow(1000)
	<-alarm
	wokeLeft()
	done.Done()
}

//go:noinline
func right(alarm <-chan int, done *sync.WaitGroup) {
	grow(1000)
	<-alarm
	wokeRight()
	done.Done()
}

func main() {
	var done sync.WaitGroup
	done.Add(workers + 2*sleepers + 1)
	alarm := make(chan int)
	for i := 0; i < sleepers; i++ {
		go left(alarm, &done)
		go right(alarm, &done)
	}
	results := make(chan int)
	for i := 0; i < workers; i++ {
		go worker(results, &done)
	}
	sum, caught := collect(results), 0
	for i := 0; i < faults; i++ {
		caught += attempt()
	}
	depth := descend(2000)

	var state atomic.Int32
	go spinner(&state, &done)
	for state.Load() == 0 {
		time.Sleep(time.Microsecond)
	}
	runtime.GC()
	state.Store(2)
	close(alarm)
	done.Wait()
	os.Stdout.WriteString(strconv.Itoa(sum) + " " + strconv.Itoa(caught) + " " + strconv.Itoa(depth) + "\n")
}
