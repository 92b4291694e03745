package targets

import "strings"

// cmdCommands splits text as Windows does: cmd.exe takes the carets out and
// finds the ends of commands, and then the C runtime finds the words.
func cmdCommands(text string) []command {
	var all []command
	var current strings.Builder
	line, start, quoted := 1, 1, false
	end := func() {
		if words := cmdWords(current.String()); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			all = append(all, command{start, words})
		}
		current.Reset()
		start, quoted = line, false
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '^' && !quoted && i+1 < len(text):
			// A caret at a line's end drops the line break, and escapes what follows.
			if i++; text[i] == '\n' && i+1 < len(text) {
				line, i = line+1, i+1
			}
			if current.WriteByte(text[i]); text[i] == '\n' {
				line++
			}
		case c == '\n':
			line++
			end()
		case c == '&' && !quoted:
			end()
		default:
			quoted = quoted != (c == '"')
			current.WriteByte(c)
		}
	}
	end()
	return all
}

// cmdWords follows CommandLineToArgvW: backslashes are special only before a quote.
func cmdWords(text string) []string {
	var words []string
	var word []byte
	inWord, quoted, backslashes := false, false, 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			word, inWord = word[:len(word)-(backslashes+1)/2], true
			switch {
			case backslashes%2 == 1:
				word = append(word, c)
			case quoted && strings.HasPrefix(text[i+1:], `"`):
				word, i = append(word, c), i+1
			default:
				quoted = !quoted
			}
		case (c == ' ' || c == '\t') && !quoted:
			if inWord {
				words, word, inWord = append(words, string(word)), word[:0], false
			}
		default:
			word, inWord = append(word, c), true
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
