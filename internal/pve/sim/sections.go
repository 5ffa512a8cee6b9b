package sim

import "maps"

// sectionFile describes a configuration file whose sections are listed, read, created, updated
// and deleted in the usual way, under path and path/{key}.
type sectionFile struct {
	path, key string
	// noun names a section in errors.
	noun     string
	sections func(*State) *Sections
	// prepare, if set, checks and completes a section before it is stored.
	prepare func(*call, *Section) error
	// decorate, if set, completes a section's row, and reports whether a list shows it.
	decorate func(*call, *Section, object) bool
}

// routes returns the file's five operations, and extra ones, which may replace them.
func (f sectionFile) routes(extra routes) routes {
	one := f.path + "/{" + f.key + "}"
	all := routes{
		"GET " + f.path:  f.list,
		"POST " + f.path: f.create,
		"GET " + one:     f.on(f.read),
		"PUT " + one:     f.on(f.update),
		"DELETE " + one:  f.on(f.remove),
	}
	maps.Copy(all, extra)
	return all
}

// on makes a handler for the section in the path.
func (f sectionFile) on(handle func(*call, *Section) (any, error)) handler {
	return on(func(c *call) (*Section, error) {
		return orElse(f.sections(c.state).Find(c.text(f.key)), fail("no such %s '%s'", f.noun, c.text(f.key)))
	})(handle)
}

func (f sectionFile) row(c *call, section *Section, digest string) (row object, listed bool) {
	row = c.typed("POST "+f.path, section.Settings)
	row[f.key], row["digest"] = section.ID, digest
	return row, f.decorate == nil || f.decorate(c, section, row)
}

func (f sectionFile) list(c *call) (any, error) {
	sections := *f.sections(c.state)
	digest := sections.digest()
	var rows []object
	for _, section := range sections {
		if row, listed := f.row(c, section, digest); listed {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (f sectionFile) read(c *call, section *Section) (any, error) {
	row, _ := f.row(c, section, f.sections(c.state).digest())
	return row, nil
}

func (f sectionFile) prepared(c *call, section *Section) error {
	if f.prepare == nil {
		return nil
	}
	return f.prepare(c, section)
}

func (f sectionFile) create(c *call) (any, error) {
	section := &Section{ID: c.text(f.key), Settings: c.settings(f.key)}
	if err := f.prepared(c, section); err != nil {
		return nil, err
	}
	sections := f.sections(c.state)
	if sections.Find(section.ID) != nil {
		return nil, fail("%s ID '%s' already defined", f.noun, section.ID)
	}
	*sections = append(*sections, section)
	return nil, nil
}

func (f sectionFile) update(c *call, section *Section) (any, error) {
	if err := c.checkDigest(f.sections(c.state).digest()); err != nil {
		return nil, err
	}
	next := Section{ID: section.ID, Settings: c.updated(section.Settings)}
	if err := f.prepared(c, &next); err != nil {
		return nil, err
	}
	*section = next
	return nil, nil
}

func (f sectionFile) remove(c *call, section *Section) (any, error) {
	f.sections(c.state).Remove(section.ID)
	return nil, nil
}
