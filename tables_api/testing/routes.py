from tables_api.routes.multiple_testing import router as router
