// Package report shows a result or a diff, on a terminal or as a file, and shows the progress of a test.
//
// What a report says is written once, as plain text: see runFacts, comparisonTable, warnings and
// scenarioLine. Each format lays that text out, and escapes it. Text from a user or a server may be anywhere in it.
//
// To add a format, write a func(io.Writer, *result.File) error in a file of its own, and add it to ResultFormats.
//
// Commands that have reports of their own build them from the same parts: Facts, Table, HTMLPage and Formats.
package report
