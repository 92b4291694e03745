package report

import (
	"io"
	"regexp"
	"strings"

	"stampede/internal/human"
)

// markdown builds a GitHub-flavoured Markdown document. Its methods escape the text that they are given.
type markdown struct{ strings.Builder }

// paragraph adds text after a prefix of Markdown, such as "### ". It adds nothing if the text is empty.
func (m *markdown) paragraph(prefix, text string) {
	if text != "" {
		m.WriteString(prefix + escapeMarkdown(text) + "\n\n")
	}
}

func (m *markdown) boldParagraph(text string) {
	m.WriteString("**" + escapeMarkdown(text) + "**\n\n")
}

func (m *markdown) list(facts Facts) {
	for _, fact := range facts {
		m.WriteString("- " + escapeMarkdown(fact.inline()) + "\n")
	}
	m.WriteString("\n")
}

// code adds a line as an indented block, which has no fence for the line to break out of.
func (m *markdown) code(line string) {
	m.WriteString("    " + human.Plain(line) + "\n\n")
}

// table aligns the first leftColumns columns left, and the rest right.
func (m *markdown) table(leftColumns int, t Table) {
	if len(t) == 0 {
		return
	}
	m.tableRow(t[0])
	m.WriteString(strings.Repeat("|:--", leftColumns) + strings.Repeat("|--:", len(t[0])-leftColumns) + "|\n")
	for _, row := range t[1:] {
		m.tableRow(row)
	}
	m.WriteString("\n")
}

func (m *markdown) tableRow(cells []string) {
	for _, cell := range cells {
		if cell != human.None { // a dash is harmless in a cell, and easier to read without a backslash
			cell = escapeMarkdown(cell)
		}
		m.WriteString("| " + cell + " ")
	}
	m.WriteString("|\n")
}

func (m *markdown) print(out io.Writer) error {
	_, err := io.WriteString(out, strings.TrimSpace(m.String())+"\n")
	return err
}

var (
	markdownSyntax = regexp.MustCompile(strings.Join([]string{
		"[\\\\`*_\\[\\]|~#$@!]", // inline markup, and GitHub's mentions, issue numbers and maths
		`^[-+=]`,                // a list, or the line under a heading
		`://`, `www\.`,          // a bare URL, which GitHub would make a link of
		`:\w+:`, // the name of an emoji
	}, "|"))
	htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// escapeMarkdown makes untrusted text show as it is in a GitHub comment.
func escapeMarkdown(text string) string {
	escaped := markdownSyntax.ReplaceAllStringFunc(human.Plain(text), func(syntax string) string {
		if syntax == "www." {
			return `www\.`
		}
		// A backslash before the first character is enough, except for underscores in the name of an emoji.
		return `\` + syntax[:1] + strings.ReplaceAll(syntax[1:], "_", `\_`)
	})
	return htmlEscaper.Replace(escaped)
}
