# The R half of lme4.py.
suppressPackageStartupMessages(library(lme4))

versions <- function() {
  packages <- c("base", "lme4", "Matrix")
  setNames(vapply(packages, function(name) format(packageVersion(name)), ""), c("R", packages[-1]))
}

fit_model <- function(formula, columns, groups, earlier) {
  warnings <- character()
  note <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    invokeRestart("muffleWarning")
  }
  data <- as.data.frame(columns)
  data[groups] <- lapply(data[groups], function(code) factor(as.integer(code)))
  control <- lmerControl(
    calc.derivs = FALSE, check.conv.singular = "ignore", check.rankX = "silent.drop.cols"
  )
  model <- tryCatch(
    withCallingHandlers(
      lmer(as.formula(formula), data, REML = FALSE, control = control, start = earlier),
      warning = note
    ),
    error = identity
  )
  if (inherits(model, "error")) return(list(error = conditionMessage(model)))
  estimates <- fixef(model, add.dropped = TRUE)
  list(
    log_likelihood = as.numeric(logLik(model)),
    estimates = estimates,
    errors = sqrt(diag(as.matrix(vcov(model, correlation = FALSE))))[names(estimates)],
    sigma = sigma(model),
    intercepts = lapply(ranef(model, condVar = FALSE), `[[`, "(Intercept)"),
    singular = isSingular(model),
    warnings = paste(warnings, collapse = "; "),
    search = getME(model, "theta")
  )
}
