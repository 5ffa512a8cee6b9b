package pace

// Question is a call that reads, with its arguments as JSON.
type Question struct{ Tool, Arguments string }

// EstateQuestions are those that ask about every guest of sim.LivedIn. The benchmark times the same.
func EstateQuestions() []Question {
	return []Question{
		{"check_security", `{}`},
		{"check_settings", `{}`},
		{"check_health", `{"deep":true}`},
		{"find_waste", `{}`},
		{"check_updates", `{}`},
		{"check_updates", `{"upgrade":true}`},
		{"list_changes", `{}`},
		{"explain_guest", `{"vmid":"100"}`},
		{"get_inventory", `{}`},
		{"get_inventory", `{"fields":"name,os,snapshots,backup_age_days","format":"csv"}`},
	}
}
