package novaconf

import "strings"

// ChangesFrom lists the options whose values differ from another Config's, each as "name = value".
func (c *Config) ChangesFrom(other *Config) (changes []string) {
	before := other.options()
	for i, o := range c.options() {
		if value := o.allText(); value != before[i].allText() {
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
