package retry

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"stampede/internal/spec"
)

// key ties one key of a policy's text to its field in Options. To add a key, add
// that field, declare the key here, and list it in its group and in everyKey.
type key struct {
	name   string
	read   func(*spec.Spec, *Options)
	format func(*Options) (value string, given bool)
}

// The keys that set a strategy's waits.
var (
	strategyKey = newKey("strategy", strategyType, func(o *Options) **Kind { return &o.Strategy })
	delayKey    = newKey("delay", optionalDuration, func(o *Options) **time.Duration { return &o.Delay })
	baseKey     = newKey("base", optionalDuration, func(o *Options) **time.Duration { return &o.Base })
	capKey      = newKey("cap", optionalDuration, func(o *Options) **time.Duration { return &o.Cap })
	slackKey    = newKey("slack", optionalDuration, func(o *Options) **time.Duration { return &o.Slack })
	factorKey   = newKey("factor", factorType, func(o *Options) *float64 { return &o.Factor })
)

// curveKeys adjust a preset's own formula. Unlike a strategy's, they appear in
// a policy's text only if they are given, and the cap cannot be zero.
var curveKeys = []*key{
	newKey("delay", optionalDuration, func(o *Options) **time.Duration { return &o.Delay }),
	newKey("base", optionalDuration, func(o *Options) **time.Duration { return &o.Base }),
	newKey("cap", optional(positiveDurationType), func(o *Options) **time.Duration { return &o.Cap }),
	newKey("slack", optionalDuration, func(o *Options) **time.Duration { return &o.Slack }),
}

// The keys that say when to retry, and when to give up.
var (
	retriesKey       = newKey("retries", optional(retriesType), func(o *Options) **int { return &o.Retries })
	onKey            = newKey("on", optional(triggersType), func(o *Options) **Triggers { return &o.On })
	retryAfterKey    = newKey("retry-after", hintModeType, func(o *Options) *HintMode { return &o.RetryAfter })
	maxRetryAfterKey = newKey("max-retry-after", optionalDuration, func(o *Options) **time.Duration { return &o.MaxRetryAfter })
	unsafeKey        = newKey("unsafe", optional(boolType), func(o *Options) **bool { return &o.Unsafe })
	budgetKey        = newKey("budget", optional(budgetType), func(o *Options) **float64 { return &o.Budget })
	tokensKey        = newKey("tokens", tokensType, func(o *Options) *int { return &o.Tokens })
	breakerKey       = newKey("breaker", breakerType, func(o *Options) *float64 { return &o.Breaker })
	windowKey        = newKey("window", positiveDurationType, func(o *Options) *time.Duration { return &o.Window })

	retryKeys = []*key{
		retriesKey, onKey, retryAfterKey, maxRetryAfterKey, unsafeKey,
		budgetKey, tokensKey, breakerKey, windowKey,
	}
)

// The keys that every policy takes, even one that never retries.
var (
	idempotencyKey = newKey("idempotency-key", optional(boolType), func(o *Options) **bool { return &o.IdempotencyKey })
	timeoutKey     = newKey("timeout", positiveDurationType, func(o *Options) *time.Duration { return &o.Timeout })
	deadlineKey    = newKey("deadline", positiveDurationType, func(o *Options) *time.Duration { return &o.Deadline })
	labelKey       = newKey("label", labelType, func(o *Options) *string { return &o.Label })

	commonKeys = []*key{idempotencyKey, timeoutKey, deadlineKey, labelKey}
)

// leadingKeys come first in a policy's text, and in one spelling however the user typed them.
var leadingKeys = []*key{strategyKey, delayKey, baseKey, capKey, slackKey, retriesKey}

// everyKey is in the order that Options.Text writes them.
var everyKey = []*key{
	strategyKey, delayKey, baseKey, capKey, factorKey, slackKey,
	retriesKey, onKey, retryAfterKey, maxRetryAfterKey, idempotencyKey, unsafeKey,
	budgetKey, tokensKey, breakerKey, windowKey, timeoutKey, deadlineKey, labelKey,
}

// newKey makes a key whose field holds its zero value unless the key is given.
func newKey[T comparable](name string, value valueType[T], field func(*Options) *T) *key {
	var absent T
	return &key{
		name: name,
		read: func(s *spec.Spec, o *Options) {
			*field(o) = spec.Get(s, name, absent, func(text string) (T, error) {
				o.spelling[name] = text
				return value.parse(text)
			})
		},
		format: func(o *Options) (string, bool) {
			if *field(o) == absent {
				return "", false
			}
			return value.format(*field(o)), true
		},
	}
}

// valueType is how one type of value is read and written.
type valueType[T any] struct {
	parse  func(string) (T, error)
	format func(T) string
}

// optional is for a key that can be given the value zero, and so needs a pointer to show that it is absent.
func optional[T any](value valueType[T]) valueType[*T] {
	return valueType[*T]{
		parse: func(text string) (*T, error) {
			parsed, err := value.parse(text)
			return &parsed, err
		},
		format: func(given *T) string { return value.format(*given) },
	}
}

const (
	maxRetries = 1_000_000
	maxTokens  = 1_000_000
	maxFactor  = 100
)

var (
	durationType         = valueType[time.Duration]{spec.Duration, spec.FormatDuration}
	optionalDuration     = optional(durationType)
	positiveDurationType = valueType[time.Duration]{spec.PositiveDuration, spec.FormatDuration}
	boolType             = valueType[bool]{spec.Bool, strconv.FormatBool}
	strategyType         = valueType[*Kind]{parseStrategy, func(k *Kind) string { return k.Name }}
	factorType           = valueType[float64]{parseFactor, formatFactor}
	retriesType          = valueType[int]{spec.IntOrUnlimited(0, maxRetries), formatRetries}
	triggersType         = valueType[Triggers]{parseTriggers, func(t Triggers) string { return t.text }}
	hintModeType         = valueType[HintMode]{spec.OneOf(AddHint, ExactHint, IgnoreHint), formatWord[HintMode]}
	budgetType           = valueType[float64]{parseBudget, formatBudget}
	tokensType           = valueType[int]{spec.Int(1, maxTokens), strconv.Itoa}
	breakerType          = valueType[float64]{parseBreaker, spec.FormatShare}
	labelType            = valueType[string]{parseLabel, formatWord[string]}
)

func formatWord[T ~string](word T) string { return string(word) }

func parseStrategy(text string) (*Kind, error) {
	var names []string
	for _, kind := range Strategies {
		if kind.retries() {
			names = append(names, kind.Name)
		}
	}
	name, err := spec.OneOf(names...)(text)
	return kindNamed(name), err
}

func parseFactor(text string) (float64, error) {
	factor, err := spec.Amount(text)
	if err != nil || factor < 1 || factor > maxFactor {
		return 0, fmt.Errorf("write a number from 1 to %d, such as 1.5", maxFactor)
	}
	return factor, nil
}

func formatFactor(factor float64) string { return strconv.FormatFloat(factor, 'f', -1, 64) }

func formatRetries(n int) string {
	if n == Unlimited {
		return "unlimited"
	}
	return strconv.Itoa(n)
}

func parseBudget(text string) (float64, error) {
	if text == "none" {
		return NoBudget, nil
	}
	return spec.Share(text)
}

func formatBudget(share float64) string {
	if share == NoBudget {
		return "none"
	}
	return spec.FormatShare(share)
}

func parseBreaker(text string) (float64, error) {
	share, err := spec.Share(text)
	if err == nil && share == 0 {
		return 0, errors.New("0% would stop every retry; to make no retries, use the strategy none")
	}
	return share, err
}

var labelPattern = regexp.MustCompile(`^[\pL\pN][\pL\pN ._+%-]{0,15}$`)

func parseLabel(text string) (string, error) {
	if !labelPattern.MatchString(text) {
		return "", errors.New("use 1 to 16 letters, digits, spaces or ._+%-")
	}
	return text, nil
}
