"""Judging trees and programs."""
