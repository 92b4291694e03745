package config

type object = map[string]any

// Schema returns the JSON Schema of scenario files, made from the same table of
// options that reads them. Values are checked in full only when a file is read.
func Schema() any {
	schema := schemaOf(Options)
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["title"] = "stampede scenario"
	return schema
}

func schemaOf(options []Option) object {
	properties := object{}
	for _, option := range options {
		property := valueSchema(option)
		property["description"] = option.Help
		properties[option.Name] = property
	}
	for alias, name := range keyAliases {
		if property, ok := properties[name]; ok {
			properties[alias] = property
		}
	}
	anchors := object{"^" + anchorsPrefix: object{"description": "a place to define anchors"}}
	return object{
		"type":                 "object",
		"properties":           properties,
		"patternProperties":    anchors,
		"additionalProperties": false,
	}
}

func valueSchema(option Option) object {
	switch {
	case option.Name == "requests":
		return object{"type": "array", "minItems": 1, "items": schemaOf(entryOptions)}
	case option.Name == "body":
		return object{"type": []string{"string", "number", "object", "array"}}
	case option.Repeats:
		return object{"type": []string{"string", "object", "array"}, "items": object{"type": []string{"string", "object"}}}
	case option.IsSwitch():
		return object{"type": "boolean"}
	case option.Value == "TIME":
		return object{"type": "string", "pattern": `^([0-9.]+ ?(ns|us|µs|ms|s|m|h))+$`}
	case option.Value == "N" || option.Value == "AMOUNT" || option.Value == "VERSION":
		return object{"type": []string{"number", "string"}}
	}
	return object{"type": "string"}
}
