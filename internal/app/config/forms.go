package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// shape is what a value looks like in the file, for the JSON Schema.
type shape struct {
	// types are JSON's.
	types   []string
	choices []string
	// fields are the keys of each record of a list.
	fields []*setting
}

// reader reads one type of value. Its errors say what was expected and never quote the value,
// because a secret that was put in the wrong place is still a secret.
type reader[T any] struct {
	shape
	read func(*value) (T, error)
}

// form is a reader without its type, for the table.
type form struct {
	shape
	// store is nil for a value that the loader reads itself.
	store func(*draft, *value) error
}

func (r reader[T]) form() form { return form{shape: r.shape} }

func bind[T any](r reader[T], field func(*draft) *T) form {
	return form{r.shape, func(d *draft, v *value) (err error) {
		*field(d), err = r.read(v)
		return err
	}}
}

// scalar makes a reader of single values, which may always be written as strings too.
func scalar[T any](jsonType string, parse func(string) (T, error)) reader[T] {
	return reader[T]{shape{types: slices.Compact([]string{jsonType, "string"})}, func(v *value) (T, error) {
		text, err := v.scalar()
		if err != nil {
			var zero T
			return zero, err
		}
		return parse(strings.TrimSpace(text))
	}}
}

var (
	text = reader[string]{shape{types: []string{"string", "number"}}, (*value).scalar}
	list = listOf(func(item string) (string, error) { return item, nil })

	// filledList is for a list that permits things: an empty one could mean "all" as well as "none".
	filledList = reader[[]string]{list.shape, func(v *value) ([]string, error) {
		items, err := v.list()
		if err == nil && len(items) == 0 {
			err = errors.New("expected at least one entry; remove the setting to lift the limit")
		}
		return items, err
	}}

	boolean = scalar("boolean", func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1", "y", "t":
			return true, nil
		case "false", "no", "off", "0", "n", "f":
			return false, nil
		}
		return false, errors.New("expected true or false")
	})

	seconds = scalar("number", func(text string) (time.Duration, error) {
		duration, err := time.ParseDuration(text)
		if err != nil && strings.Trim(text, ".0123456789") == "" {
			duration, err = time.ParseDuration(text + "s")
		}
		if err != nil || duration <= 0 {
			return 0, errors.New("expected a number of seconds above 0, as in 15")
		}
		return duration, nil
	})

	fraction = scalar("number", func(text string) (float64, error) {
		if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 0 && number <= 1 {
			return number, nil
		}
		return 0, errors.New("expected a number from 0 to 1, as in 0.25")
	})

	tier = choice([]string{"read", "lifecycle", "all"}, catalog.ParseTier)

	logLevel = choice([]string{"debug", "info", "warn", "warning", "error"}, func(name string) (level slog.Level, err error) {
		err = level.UnmarshalText([]byte(strings.TrimSuffix(name, "ing")))
		return level, err
	})

	signingKey = scalar("string", func(key string) (string, error) {
		if len(key) < 16 {
			return "", errors.New("expected at least 16 characters, as from `openssl rand -hex 32`")
		}
		return key, nil
	})

	urlPath = scalar("string", func(text string) (string, error) {
		if strings.ContainsAny(text, " \t\n?#{}%:\\") || strings.Contains(text, "//") {
			return "", errors.New("expected a path, as in /mcp")
		}
		return "/" + strings.Trim(text, "/"), nil
	})

	// webURL keeps a final slash, since an issuer is compared byte for byte.
	webURL  = scalar("string", parseWebURL)
	baseURL = scalar("string", func(text string) (string, error) { return parseWebURL(strings.TrimRight(text, "/")) })

	filePath = reader[string]{shape{types: []string{"string"}}, (*value).path}

	tierMap = reader[map[string]catalog.Tier]{shape{types: []string{"object", "array", "string"}}, readTierMap}
)

// authorities reads a PEM file. hint follows the error for a file that is none.
func authorities(hint string) reader[[]byte] {
	return reader[[]byte]{filePath.shape, func(v *value) ([]byte, error) {
		path, err := v.path()
		if err != nil {
			return nil, err
		}
		pem, err := readText(path)
		if err != nil {
			return nil, err
		}
		if _, err = client.ParseAuthorities([]byte(pem)); err != nil {
			err = fmt.Errorf("%w; %s", err, hint)
		}
		return []byte(pem), err
	}}
}

func integer(lowest, highest int) reader[int] {
	return scalar("integer", func(text string) (int, error) {
		if number, err := strconv.Atoi(text); err == nil && number >= lowest && number <= highest {
			return number, nil
		}
		return 0, fmt.Errorf("expected a whole number from %d to %d", lowest, highest)
	})
}

func choice[T any](choices []string, convert func(string) (T, error)) reader[T] {
	r := scalar("string", func(text string) (T, error) {
		if name := strings.ReplaceAll(strings.ToLower(text), "_", "-"); slices.Contains(choices, name) {
			return convert(name)
		}
		var zero T
		return zero, errors.New("expected one of " + strings.Join(choices, ", "))
	})
	r.choices = choices
	return r
}

func oneOf[T ~string](choices ...T) reader[T] {
	names := make([]string, len(choices))
	for i, name := range choices {
		names[i] = string(name)
	}
	return choice(names, func(name string) (T, error) { return T(name), nil })
}

func listOf(parse func(string) (string, error)) reader[[]string] {
	return reader[[]string]{shape{types: []string{"array", "string"}}, func(v *value) ([]string, error) {
		items, err := v.list()
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = parse(items[i])
		}
		return items, err
	}}
}

func parseWebURL(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(text, "?#") {
		return "", errors.New("expected a URL without a user or a query, as in https://mcp.example")
	}
	return text, nil
}

// readTierMap reads a mapping, or a list of name=tier.
func readTierMap(v *value) (map[string]catalog.Tier, error) {
	entries := v.children()
	if !v.IsMapping {
		items, err := v.list()
		if err != nil {
			return nil, err
		}
		entries = nil
		for _, item := range items {
			cut := strings.LastIndexByte(item, '=')
			entries = append(entries, member(strings.TrimSpace(item[:max(cut, 0)]), item[cut+1:]))
		}
	}
	tiers := map[string]catalog.Tier{}
	for _, entry := range entries {
		granted, err := tier.read(entry)
		if _, twice := tiers[entry.Key]; err != nil || entry.Key == "" || twice {
			return nil, errors.New("expected each name once, with read, lifecycle or all, as in staff=read,ops=lifecycle")
		}
		tiers[entry.Key] = granted
	}
	return tiers, nil
}
