# Writes an rpart model as JSON for dtref. It needs only base R.
#   dtref_export(fit, "tree.json")
dtref_export <- function(fit, file = "") {
  text <- function(x) {
    x <- gsub('(["\\\\])', "\\\\\\1", enc2utf8(as.character(x)))
    for (code in 1:31) x <- gsub(intToUtf8(code), sprintf("\\u%04x", code), x, fixed = TRUE)
    sprintf('"%s"', x)
  }
  json <- function(x) {
    if (is.list(x)) {
      items <- vapply(x, json, "")
      if (is.null(names(x))) return(paste0("[", paste(items, collapse = ", "), "]"))
      return(paste0("{", paste(text(names(x)), items, sep = ": ", collapse = ",\n"), "}"))
    }
    if (is.matrix(x)) return(json(lapply(seq_len(nrow(x)), function(row) x[row, ])))
    paste0("[", paste(if (is.numeric(x)) sprintf("%.17g", as.numeric(x)) else text(x), collapse = ", "), "]")
  }
  frame <- fit$frame
  splits <- if (is.null(fit$splits)) matrix(0, 0, 2) else fit$splits[, c("ncat", "index"), drop = FALSE]
  writeLines(useBytes = TRUE, con = if (file == "") stdout() else file, json(list(
    rpart = fit$method, target = all.vars(fit$terms[[2]]),
    features = names(fit$ordered), ordered = names(which(fit$ordered)),
    levels = attr(fit, "xlevels"), classes = attr(fit, "ylevels"),
    control = fit$control[c("minsplit", "minbucket", "maxdepth", "cp", "maxsurrogate", "usesurrogate", "surrogatestyle")],
    pruned_cp = min(fit$cptable[, "CP"]), costs = if (is.null(fit$call$cost)) 0 else 1,
    parms = if (fit$method == "class") fit$parms,
    node = as.numeric(row.names(frame)), var = frame$var, n = frame$n, wt = frame$wt, yval = frame$yval,
    ncompete = frame$ncompete, nsurrogate = frame$nsurrogate,
    split_var = rownames(splits), splits = splits, csplit = fit$csplit
  )))
}
