package secret

import "strings"

// The bytes that end a value that is not in quotes: in a form, and anywhere else.
const (
	formValueEnds = "&\"<>\\ \t\r\n"
	valueEnds     = formValueEnds + ";#'])"
)

// valueAfterName returns where the value is in the text that follows a name. It is empty if no value follows.
// inTag says that the name is that of an XML element.
func valueAfterName(rest string, inTag bool) span {
	if inTag {
		return elementText(rest)
	}
	if encoded, found := strings.CutPrefix(rest, "%3D"); found { // in a URL that is itself a parameter
		value, _, _ := strings.Cut(prefixBefore(encoded, valueEnds), "%26")
		return span{0, len(value)}.shift(len("%3D"))
	}
	// The name may be in brackets or quotes, as in user[password] or "password".
	afterName := strings.TrimLeft(strings.TrimPrefix(rest, "%5D"), `]\"'`)
	closing := len(rest) - len(afterName)
	return valueAfterSeparator(afterName, closing > 0).shift(closing)
}

// elementText returns where an XML element's text is in what follows its name, as in <password type="text">value</password>.
func elementText(rest string) span {
	start := min(len(rest), indexOrEnd(rest, "><")+1)
	tag, content := rest[:start], rest[start:]
	if data, found := strings.CutPrefix(content, "<![CDATA["); found {
		return span{0, indexOrEnd(data, "]")}.shift(start + len("<![CDATA["))
	}
	value := prefixBefore(content, "<\n")
	opensElement := strings.HasSuffix(tag, ">") && !strings.HasSuffix(tag, "/>")
	if !opensElement || strings.TrimSpace(value) == "" {
		return span{}
	}
	return span{0, len(value)}.shift(start)
}

// separators are what may stand between a name and its value.
var separators = [...]struct {
	text            string
	needsQuotedName bool
}{
	{"=", false},
	{" = ", false},
	{":", false},
	{" :", true},
	{" value=", true},   // <input name="password" value="...">
	{" content=", true}, // <meta name="csrf-token" content="...">
}

// valueAfterSeparator returns where the value is in text that starts with a separator.
func valueAfterSeparator(text string, quotedName bool) span {
	if part, found := strings.CutPrefix(text, "\r\n\r\n"); found && quotedName { // a part of a multipart form
		return span{0, indexOrEnd(part, "\r\n")}.shift(len("\r\n\r\n"))
	}
	for _, separator := range &separators {
		after, found := strings.CutPrefix(text, separator.text)
		if !found || separator.needsQuotedName && !quotedName {
			continue
		}
		ends := valueEnds
		if strings.HasSuffix(separator.text, ":") {
			isPortOrTime := !quotedName && !strings.HasPrefix(after, " ") && !strings.HasPrefix(after, "[")
			if isPortOrTime {
				return span{}
			}
			after = strings.TrimLeft(after, " \t\r\n[")
			ends = valueEnds + ",}"
		}
		return leadingValue(after, ends).shift(len(text) - len(after))
	}
	return span{}
}

// leadingValue returns the value that text starts with, without any quotes. An unquoted value stops at any byte of ends.
func leadingValue(text, ends string) span {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if strings.HasPrefix(text, quote) {
			return quotedValue(text, quote)
		}
	}
	switch {
	case strings.HasPrefix(text, "{{"): // a template, which may hold bytes that would end another value
		templateEnd := strings.Index(text, "}}") + len("}}")
		return span{0, templateEnd + indexOrEnd(text[templateEnd:], ends)}
	case strings.HasPrefix(text, "{"): // an object, whose own fields are looked at next
		return span{}
	}
	return span{0, indexOrEnd(text, ends)}
}

// quotedValue returns what is between the quote that text starts with and the next one that is not escaped.
func quotedValue(text, quote string) span {
	end := len(quote)
	for end < len(text) && !strings.HasPrefix(text[end:], quote) {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return span{len(quote), min(end, len(text))}
}
