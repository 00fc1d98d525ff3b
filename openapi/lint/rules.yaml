extends: spectral:oas
rules:
  info-contact: "off"  # the contact is whoever operates the service
