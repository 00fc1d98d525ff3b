project_name_override: statbook-client
package_name_override: statbook_client
literal_enums: true
content_type_overrides:
  application/problem+json: application/json
