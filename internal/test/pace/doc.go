// Package pace counts the requests and round trips of jobs and fences. The simulator takes 200 ms for each request,
// on the clock of testing/synctest, so the counts do not depend on the machine.
package pace
