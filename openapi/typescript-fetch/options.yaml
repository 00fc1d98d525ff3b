generatorName: typescript-fetch
additionalProperties:
  importFileExtension: .js  # for Node; a bundler needs none
