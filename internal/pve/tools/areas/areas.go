// Package areas holds the small hand-written tools, by the area of the API that they serve.
package areas

// Set has a method for each tool. Package tools gives the rules that they follow.
type Set struct{}
