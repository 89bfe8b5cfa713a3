package novaconf

import "strings"

// ChangesFrom lists the options whose values differ from another Config's, each as "name = value" or "name unset".
func (c *Config) ChangesFrom(other *Config) (changes []string) {
	before := other.options()
	for i, o := range c.options() {
		switch value := o.allText(); {
		case value == before[i].allText():
		case value == "" || value == "0" && strings.HasSuffix(o.name, "_allocation_ratio"):
			changes = append(changes, o.name+" unset")
		default:
			changes = append(changes, o.name+" = "+value)
		}
	}
	return changes
}

func (o *option) allText() string {
	if all, repeats := o.target.(repeated); repeats {
		return strings.Join(*all.values, " ")
	}
	return o.text()
}
