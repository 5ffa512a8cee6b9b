// Package pace counts the requests and round trips of jobs, fences and checks. The simulator takes 200 ms for each request,
// on the clock of testing/synctest, so the counts do not depend on the machine.
package pace
