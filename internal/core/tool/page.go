package tool

import "cmp"

// shortAnswer is the size in bytes that a check keeps to on a bad day. The note gives the offset of the rest.
const shortAnswer = 3900

// PageOfRows cuts out the rows that the caller asked for, so that no work is spent on the others.
func PageOfRows[Rows ~[]Row, Row any](call *Call, rows Rows, usualLimit int) (page Rows, skipped int) {
	skipped = min(call.View.Offset, len(rows))
	return rows[skipped:][:min(len(rows)-skipped, cmp.Or(call.View.Limit, usualLimit))], skipped
}

// ShortPage makes a result of one page of rows. To stay short it gives up rows, but no more than half a page, and none that the caller's limit asks for.
func ShortPage[Rows ~[]Row, Row any](call *Call, rows Rows, perPage int, hint string, report func(page Rows) any) Result {
	page, skipped := PageOfRows(call, rows, perPage)
	result := Value(report(page))
	for len(result.Data) > shortAnswer && len(page) > perPage/2 && call.View.Limit == 0 {
		page = page[:len(page)-1]
		result = Value(report(page))
	}
	result.Skipped, result.Total, result.Hint = skipped, len(rows), hint
	return result
}
