generatorName: java
library: native
invokerPackage: statbook
apiPackage: statbook.api
modelPackage: statbook.model
additionalProperties:
  useSingleRequestParameter: true  # one request object, in place of a positional argument for every parameter
  openApiNullable: false  # statbook needs no difference between null and absent, so this library can go
