// Package docs holds the manual to the product. It runs the commands of the README, of CONTRIBUTING.md and of the recipes,
// tries each row of the table of jobs, and follows every link. It has only tests; CONTRIBUTING.md says how a page must be written for them.
package docs
