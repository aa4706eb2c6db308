"""kubevet"""
