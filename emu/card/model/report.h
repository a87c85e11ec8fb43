/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a model from the file that "hermonctl report" writes. */
#ifndef EMU_CARD_MODEL_REPORT_H
#define EMU_CARD_MODEL_REPORT_H

#include <stdio.h>

#include "emu/base/parse.h"
#include "emu/card/model/model.h"

/**
 * card_model_read() - read a report
 * @model: receives the default model, overlaid with all that the report gives
 * @file: the report
 * @error: on failure, receives the first thing that is wrong
 *
 * Return: true on success.
 */
bool card_model_read(struct card_model *model, FILE *file, struct file_error *error);

#endif
